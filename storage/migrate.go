package storage

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/rendex/rendex/storage/analyze"
)

// applicationID marks the file as ours in SQLite's header. It spells "Rndx".
const applicationID = 0x526e6478

// migrations are applied in the order of their names, and a file's format is the number of them that it has had.
// A released one is never edited, and each has a file of its format in testdata/formats.
//
//go:embed migrations/*.sql
var migrations embed.FS

// upgrade brings the schema and the terms up to date. It never writes to a file that it refuses, and a reader of a
// current file takes no write lock.
func (db *DB) upgrade(ctx context.Context, create bool) error {
	steps, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	format, err := readFormat(ctx, db.readers, len(steps))
	if err != nil {
		return err
	}
	if format == 0 && !create {
		return ErrNoIndex
	}
	if format == len(steps) && !create {
		if current, err := termsAreCurrent(ctx, db.readers); current || err != nil {
			return err
		}
	}
	if err := db.enterWAL(ctx); err != nil {
		return err
	}
	return db.update(ctx, func(tx *sql.Tx) error {
		if err := migrate(ctx, tx, steps); err != nil {
			return err
		}
		return renewTerms(ctx, tx)
	})
}

// readFormat returns the file's format, which is 0 for an empty one.
func readFormat(ctx context.Context, q querier, newest int) (int, error) {
	var application, format, tables int
	err := q.QueryRowContext(ctx, `
		SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &format, &tables)
	switch {
	case err != nil:
		return 0, err
	case application == 0 && format == 0 && tables == 0:
		return 0, nil
	case application != applicationID || format < 0:
		return 0, ErrForeignFile
	case format > newest:
		return 0, ErrNewerFormat
	}
	return format, nil
}

// checkNotUpgraded returns errUpgraded if a newer Rendex has opened the file since this one did. Each would take the
// other's search index for a damaged one, and they would rebuild it in turns.
func checkNotUpgraded(ctx context.Context, q querier) error {
	steps, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	var upgraded bool
	err = q.QueryRowContext(ctx, `SELECT user_version > ? OR version > ? FROM pragma_user_version, analyzer`,
		len(steps), analyze.Version).Scan(&upgraded)
	if upgraded {
		return errUpgraded
	}
	return err
}

// enterWAL tries again by itself: when two processes switch a new file at once, SQLite refuses one without waiting.
func (db *DB) enterWAL(ctx context.Context) error {
	const pause, patience = 10 * time.Millisecond, 5 * time.Second
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		_, err := db.writer.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
		if resultCode(err) != codeBusy || time.Now().After(deadline) {
			return err
		}
	}
}

// migrate reads the format again under the write lock, as another process may have been first. It always writes the
// header, which shows at once if the file is read-only.
func migrate(ctx context.Context, tx *sql.Tx, steps []string) error {
	format, err := readFormat(ctx, tx, len(steps))
	if err != nil {
		return err
	}
	for _, step := range steps[format:] {
		script, err := migrations.ReadFile(step)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(script)); err != nil {
			return fmt.Errorf("applying %s: %w", step, err)
		}
	}
	_, err = tx.ExecContext(ctx,
		fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, applicationID, len(steps)))
	return err
}
