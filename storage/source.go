package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// ensureSource returns the id of the named source, which it adds if need be.
func ensureSource(ctx context.Context, tx *sql.Tx, name string) (id int64, err error) {
	err = tx.QueryRowContext(ctx, `
		INSERT INTO sources (name) VALUES (?) ON CONFLICT DO UPDATE SET name = name RETURNING id`, name).Scan(&id)
	return id, err
}

// claimSource locks the named source, which it adds if need be.
func (db *DB) claimSource(ctx context.Context, name string) (int64, *flock.Flock, error) {
	var id int64
	err := db.update(ctx, func(tx *sql.Tx) (err error) {
		id, err = ensureSource(ctx, tx, name)
		return err
	})
	if err != nil {
		return 0, nil, db.explain(err)
	}
	lock, err := db.lockSource(id)
	if errors.Is(err, ErrSourceBusy) {
		return 0, nil, fmt.Errorf("source %q in %s is %w, or its cookies are in use: wait for that command to end, or stop it",
			name, db.name, err)
	}
	return id, lock, db.explain(err)
}

// Sources returns the names of the sources, in order.
func (db *DB) Sources(ctx context.Context) ([]string, error) {
	scan := func(rows *sql.Rows, name *string) error { return rows.Scan(name) }
	return collect(stream(ctx, db.readers, scan, `SELECT name FROM sources ORDER BY name`))
}

// StartURLs returns those of the named source's last run, if it has had one.
func (db *DB) StartURLs(ctx context.Context, source string) ([]string, error) {
	var column string
	err := db.readers.QueryRowContext(ctx, `
		SELECT start_urls FROM runs JOIN sources ON sources.id = source_id WHERE name = ? ORDER BY runs.id DESC LIMIT 1`,
		source).Scan(&column)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return splitURLs(column), db.explain(err)
}

// findSource returns the id of the named source, or 0, meaning all of them, for an empty name.
func findSource(ctx context.Context, q querier, name string) (int64, error) {
	if name == "" {
		return 0, nil
	}
	type source struct {
		id   int64
		name string
	}
	scan := func(rows *sql.Rows, s *source) error { return rows.Scan(&s.id, &s.name) }
	var names []string
	for s, err := range stream(ctx, q, scan, `SELECT id, name FROM sources ORDER BY name`) {
		if err != nil || s.name == name {
			return s.id, err
		}
		names = append(names, strconv.Quote(s.name))
	}
	return 0, fmt.Errorf("%w: %q; the index has [%s]", ErrUnknownSource, name, strings.Join(names, ", "))
}

// lockSource takes the right to crawl a source, or returns ErrSourceBusy. The lock is the operating system's, on a
// file beside the index, so it ends with the process however that ends.
func (db *DB) lockSource(id int64) (*flock.Flock, error) {
	for {
		lock := flock.New(fmt.Sprintf("%s-lock%d", db.path, id))
		locked, err := lock.TryLock()
		if err != nil {
			return nil, err
		}
		if !locked {
			return nil, ErrSourceBusy
		}
		// The previous holder may have removed the file after it was opened here, and a lock on that excludes nobody.
		held, heldErr := lock.Stat()
		named, namedErr := os.Stat(lock.Path())
		if heldErr == nil && namedErr == nil && os.SameFile(held, named) {
			return lock, nil
		}
		if errors.Is(namedErr, fs.ErrNotExist) {
			namedErr = nil
		}
		if err := errors.Join(heldErr, namedErr, lock.Unlock()); err != nil {
			return nil, err
		}
	}
}

func unlockSource(lock *flock.Flock) error {
	_ = os.Remove(lock.Path()) // Windows cannot remove an open file, and one left behind does no harm
	return lock.Unlock()
}
