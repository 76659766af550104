package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// Errors that callers can tell apart with [errors.Is].
var (
	ErrNoSQLite = errors.New("this build has no SQLite: with a C compiler installed, run " +
		"`CGO_ENABLED=1 go install github.com/rendex/rendex/cmd/rendex@latest`")
	ErrNoIndex       = errors.New("there is no index yet: run `rendex crawl URL` first, or name another file with --db")
	ErrForeignFile   = errors.New("not a Rendex index: name another file with --db")
	ErrNewerFormat   = errors.New("written by a newer Rendex: upgrade Rendex, or name another file with --db")
	ErrSourceBusy    = errors.New("already being crawled")
	ErrUnknownSource = errors.New("no such source")
	ErrNoDocument    = errors.New("no such document")
	ErrNoKey         = errors.New("there is no key to encrypt cookies with")
	ErrWrongKey      = errors.New("the saved cookies were encrypted with another key")
)

var (
	errFolder   = errors.New("is a folder: give --db the name of a file")
	errUpgraded = errors.New("a newer Rendex has upgraded it meanwhile: start this command or server again with that Rendex")
)

// SQLite's result codes. The driver names them only in a build with cgo.
const (
	codeBusy         = 5
	codeReadOnly     = 8
	codeIO           = 10
	codeCorrupt      = 11
	codeFull         = 13
	codeCannotOpen   = 14
	codeNotADatabase = 26
)

// explain puts the file's name on an error, and the remedy if there is a known one. It returns nil for nil.
func (db *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	var remedy string
	switch code := resultCode(err); {
	case code == codeNotADatabase:
		err = ErrForeignFile
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("the folder %s does not exist", filepath.Dir(db.name))
		remedy = "create it, or name another file with --db"
	case code == codeReadOnly, code == codeCannotOpen, errors.As(err, new(*fs.PathError)):
		remedy = "make it, its folder and any -wal and -shm files writable, or name another file with --db"
	case code == codeFull:
		remedy = "free some space and run the command again"
	case code == codeIO:
		remedy = "check that the disk has space and works, and run the command again"
	case code == codeBusy:
		remedy = "another program is writing to it; try again when that has finished"
	case code == codeCorrupt:
		remedy = "restore a backup, or delete the file and crawl again"
	}
	if remedy == "" {
		return fmt.Errorf("%s: %w", db.name, err)
	}
	return fmt.Errorf("%s: %w: %s", db.name, err, remedy)
}
