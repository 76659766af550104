// Package storage keeps sources, their frontiers and their searchable documents in one SQLite file.
//
// A crawl writes through a [Run], which holds its source's lock. Any number of readers, in any process, may search and
// export meanwhile, and each query sees whole batches only. Programs must be built with cgo.
package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// writerPatience is how long a write waits for that of another process.
	writerPatience = time.Minute
	// idleReaders is how many connections are kept for reading. A new one must parse the schema and fill its caches.
	idleReaders = 8
)

// The settings of the connections. With WAL, the synchronous level NORMAL keeps the file sound through a power cut, which
// may undo the last commits. An immediate transaction waits for its turn, where one that began by reading would fail.
// Secure deletion overwrites what is deleted, such as cookies and private pages, which would stay in the free pages.
const (
	commonSettings = "mode=rw&_stmt_cache_size=32"
	readerSettings = "_query_only=1"
	writerSettings = "_txlock=immediate&_synchronous=NORMAL&_foreign_keys=1&_secure_delete=1&_cache_size=-16000"
)

// DB is an open index. It is safe for concurrent use.
type DB struct {
	// name is the path as given, for messages; path is absolute and free of symbolic links.
	name, path string
	// writer has one connection, so that the writes of this process queue here and not in SQLite's polling.
	writer, readers *sql.DB
	known           segmentCache
	// stuckWAL is the size of the write-ahead log when a reader last kept it from being emptied, or 0.
	stuckWAL atomic.Int64
}

// Open opens an index that exists, and otherwise returns [ErrNoIndex].
func Open(ctx context.Context, path string) (*DB, error) {
	return open(ctx, path, false)
}

// OpenOrCreate opens an index for crawling. A new file is readable by its owner alone.
func OpenOrCreate(ctx context.Context, path string) (*DB, error) {
	return open(ctx, path, true)
}

func open(ctx context.Context, name string, create bool) (*DB, error) {
	if !hasSQLite {
		return nil, ErrNoSQLite
	}
	db := &DB{name: name}
	if err := db.locate(create); err != nil {
		return nil, db.explain(err)
	}
	var err error
	if db.writer, err = sql.Open("sqlite3", db.address(writerSettings)); err != nil {
		return nil, db.explain(err)
	}
	db.writer.SetMaxOpenConns(1)
	if db.readers, err = sql.Open("sqlite3", db.address(readerSettings)); err != nil {
		return nil, errors.Join(db.explain(err), db.writer.Close())
	}
	db.readers.SetMaxIdleConns(idleReaders)
	if err := db.upgrade(ctx, create); err != nil {
		return nil, errors.Join(db.explain(err), db.Close())
	}
	return db, nil
}

// locate sets db.path, after creating the file if asked.
func (db *DB) locate(create bool) error {
	info, err := os.Stat(db.name)
	switch {
	case err == nil && info.IsDir():
		return errFolder
	case errors.Is(err, fs.ErrNotExist) && !create:
		return ErrNoIndex
	case errors.Is(err, fs.ErrNotExist):
		// Only a missing file is opened here: closing a descriptor drops every lock that SQLite holds on the file.
		var file *os.File
		if file, err = os.OpenFile(db.name, os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
			err = file.Close()
		}
	}
	if err != nil {
		return err
	}
	if db.path, err = filepath.EvalSymlinks(db.name); err != nil {
		return err
	}
	db.path, err = filepath.Abs(db.path)
	return err
}

func (db *DB) address(settings string) string {
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(db.path), "/"),
		RawQuery: fmt.Sprintf("%s&%s&_busy_timeout=%d", commonSettings, settings, writerPatience.Milliseconds()),
	}
	return address.String()
}

// Close releases the file. Close every [Run] first.
func (db *DB) Close() error {
	return errors.Join(db.readers.Close(), db.writer.Close())
}

// update runs work in a transaction that writes.
func (db *DB) update(ctx context.Context, work func(*sql.Tx) error) error {
	defer db.boundWAL(ctx)
	return transact(ctx, db.writer, work)
}

// transact runs work in one transaction, which it commits unless work fails.
func transact(ctx context.Context, pool *sql.DB, work func(*sql.Tx) error) error {
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit, and work's error matters more
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// stream yields the rows of a query one at a time. An error is the last thing it yields.
func stream[T any](
	ctx context.Context, q querier, scan func(*sql.Rows, *T) error, query string, args ...any,
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := func() error {
			rows, err := q.QueryContext(ctx, query, args...)
			if err != nil {
				return err
			}
			defer rows.Close()
			for rows.Next() {
				var value T
				if err := scan(rows, &value); err != nil {
					return err
				}
				if !yield(value, nil) {
					return nil
				}
			}
			return rows.Err()
		}()
		if err != nil {
			var zero T
			yield(zero, fmt.Errorf("reading the index: %w", err))
		}
	}
}

func collect[T any](rows iter.Seq2[T, error]) ([]T, error) {
	var values []T
	for value, err := range rows {
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}
