package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/mattn/go-sqlite3"
)

// Errors that callers can tell apart with [errors.Is].
var (
	ErrNoFTS5 = errors.New("this build has no full-text search: " +
		"rebuild it with `go install -tags sqlite_fts5 github.com/rendex/rendex/cmd/rendex@latest`")
	ErrNoIndex       = errors.New("there is no index yet: run `rendex crawl URL` first, or name another file with --db")
	ErrForeignFile   = errors.New("not a Rendex index: name another file with --db")
	ErrNewerFormat   = errors.New("written by a newer Rendex: upgrade Rendex, or name another file with --db")
	ErrSourceBusy    = errors.New("already being crawled")
	ErrUnknownSource = errors.New("no such source")
)

var errFolder = errors.New("is a folder: give --db the name of a file")

// explain puts the file's name on an error, and the remedy if there is a known one. It returns nil for nil.
func (db *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	var cause sqlite3.Error
	errors.As(err, &cause)
	var remedy string
	switch {
	case cause.Code == sqlite3.ErrNotADB:
		err = ErrForeignFile
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("the folder %s does not exist", filepath.Dir(db.name))
		remedy = "create it, or name another file with --db"
	case cause.Code == sqlite3.ErrReadonly, cause.Code == sqlite3.ErrCantOpen, errors.As(err, new(*fs.PathError)):
		remedy = "make the file and its folder writable, or name another file with --db"
	case cause.Code == sqlite3.ErrFull:
		remedy = "free some space and run the command again"
	case cause.Code == sqlite3.ErrBusy:
		remedy = "another program is writing to it; try again when that has finished"
	case cause.Code == sqlite3.ErrCorrupt:
		remedy = "restore a backup, or delete the file and crawl again"
	}
	if remedy == "" {
		return fmt.Errorf("%s: %w", db.name, err)
	}
	return fmt.Errorf("%s: %w: %s", db.name, err, remedy)
}
