package storage

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"
)

// holdVariable makes the test binary lock a source in the named file, and wait to be killed.
const holdVariable = "STORAGE_TEST_HOLD"

func TestMain(m *testing.M) {
	if path := os.Getenv(holdVariable); path != "" {
		ctx := context.Background()
		run := must(must(OpenOrCreate(ctx, path)).BeginRun(ctx, "docs", nil))
		fmt.Println("locked")
		must(io.ReadAll(os.Stdin))
		check(run.Close())
		return
	}
	_ = flag.Set("rapid.seed", "1")
	goleak.VerifyTestMain(m)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func newDB(t *testing.T) *DB {
	db := must(OpenOrCreate(t.Context(), filepath.Join(t.TempDir(), "index.db")))
	t.Cleanup(func() { check(db.Close()) })
	return db
}

func execute(path, statements string) {
	db := must(sql.Open("sqlite3", path))
	must(db.Exec(statements))
	check(db.Close())
}

func TestNewFileIsPrivateAndHasItsExactName(t *testing.T) {
	const name = "a b?mode=ro#%41é.db"
	t.Chdir(t.TempDir())
	db := must(OpenOrCreate(t.Context(), name))
	run := must(db.BeginRun(t.Context(), "docs", nil))
	for _, entry := range must(os.ReadDir(".")) {
		if mode := must(entry.Info()).Mode().Perm(); mode != 0o600 {
			t.Errorf("%s has mode %o", entry.Name(), mode)
		}
	}
	check(errors.Join(run.Close(), db.Close()))
	if left := must(os.ReadDir(".")); len(left) != 1 || left[0].Name() != name {
		t.Errorf("the folder holds %v", left)
	}
}

func TestOpenCreatesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	if _, err := Open(t.Context(), path); !errors.Is(err, ErrNoIndex) {
		t.Errorf("missing file: %v", err)
	}
	if left := must(os.ReadDir(filepath.Dir(path))); len(left) > 0 {
		t.Errorf("Open created %v", left)
	}
	check(os.WriteFile(path, nil, 0o600))
	if _, err := Open(t.Context(), path); !errors.Is(err, ErrNoIndex) {
		t.Errorf("empty file: %v", err)
	}
}

func TestRefusedFilesAreUntouched(t *testing.T) {
	for name, c := range map[string]struct {
		write func(path string)
		want  error
	}{
		"text":                   {func(p string) { check(os.WriteFile(p, bytes.Repeat([]byte("notes\n"), 99), 0o600)) }, ErrForeignFile},
		"another database":       {func(p string) { execute(p, `CREATE TABLE accounts (name)`) }, ErrForeignFile},
		"a marked database":      {func(p string) { execute(p, `PRAGMA application_id = 7; PRAGMA user_version = 1`) }, ErrForeignFile},
		"a database in WAL mode": {func(p string) { execute(p, `PRAGMA journal_mode = WAL; CREATE TABLE sources (name)`) }, ErrForeignFile},
		"newer format": {func(p string) {
			check(must(OpenOrCreate(t.Context(), p)).Close())
			execute(p, fmt.Sprint(`PRAGMA user_version = `, len(must(migrations.ReadDir("migrations")))+1))
		}, ErrNewerFormat},
	} {
		path := filepath.Join(t.TempDir(), "index.db")
		c.write(path)
		before := must(os.ReadFile(path))
		for _, create := range []bool{false, true} {
			if _, err := open(t.Context(), path, create); !errors.Is(err, c.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("%s: %v", name, err)
			}
		}
		if !bytes.Equal(before, must(os.ReadFile(path))) {
			t.Errorf("%s: the file was changed", name)
		}
	}
}

func TestUnusablePathsSayWhatToDo(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "file")
	check(os.WriteFile(file, nil, 0o600))
	for path, want := range map[string]string{
		filepath.Join(folder, "missing", "index.db"): "missing does not exist: create it",
		filepath.Join(file, "index.db"):              "name another file with --db",
		folder:                                       "is a folder",
	} {
		if _, err := OpenOrCreate(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

// File modes do not bind root, but SQLite also takes a file for read-only if its header asks for a later writer.
func makeReadOnly(path string) {
	const writeVersion = 18
	file := must(os.ReadFile(path))
	file[writeVersion] = 3
	check(os.WriteFile(path, file, 0o600))
}

func TestAReadOnlyFileIsSearchedButNotCrawledOrUpgraded(t *testing.T) {
	current, earlier := filepath.Join(t.TempDir(), "index.db"), filepath.Join(t.TempDir(), "index.db")
	db := must(OpenOrCreate(t.Context(), current))
	check(db.Push(t.Context(), "docs", []Document{{URL: page("a").URL, Content: Content{Text: "lion"}}}))
	check(db.Close())
	check(os.WriteFile(earlier, must(os.ReadFile("../testdata/formats/2.db")), 0o600))
	makeReadOnly(current)
	makeReadOnly(earlier)

	db = must(Open(t.Context(), current))
	defer db.Close()
	expect(t, "found", find(db, "lion"), "a")
	_, crawling := OpenOrCreate(t.Context(), current)
	_, upgrading := Open(t.Context(), earlier)
	for _, err := range []error{crawling, upgrading, db.Push(t.Context(), "docs", nil)} {
		if err == nil || !strings.Contains(err.Error(), "index.db") || !strings.Contains(err.Error(), "writable") {
			t.Errorf("got %v", err)
		}
	}
}

func TestATruncatedFileSaysWhatToDo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	check(must(OpenOrCreate(t.Context(), path)).Close())
	check(os.Truncate(path, 10_000))
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "restore a backup") {
		t.Errorf("got %v", err)
	}
}

func TestFailedMigrationLeavesNothing(t *testing.T) {
	pool := must(sql.Open("sqlite3", filepath.Join(t.TempDir(), "index.db")))
	defer pool.Close()
	const first = "migrations/001_initial.sql"
	if transact(t.Context(), pool, func(tx *sql.Tx) error { return migrate(t.Context(), tx, []string{first, first}) }) == nil {
		t.Fatal("the tables were created twice")
	}
	if format, err := readFormat(t.Context(), pool, 2); format != 0 || err != nil {
		t.Errorf("format %d, %v", format, err)
	}
}

func TestSourcesAreCrawledAtOnceIntoANewFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	var crawls sync.WaitGroup
	for i := range 6 {
		crawls.Go(func() {
			db := must(OpenOrCreate(t.Context(), path))
			run := must(db.BeginRun(t.Context(), fmt.Sprint("source", i), nil))
			store(run, Visit{Target: page("a"), Content: &Content{Text: "shared"}})
			check(errors.Join(run.Close(), db.Close()))
		})
	}
	crawls.Wait()
	db := must(Open(t.Context(), path))
	defer db.Close()
	if found := find(db, "share"); len(found) != 6 {
		t.Errorf("found %v", found)
	}
}

func TestLockEndsWithItsProcess(t *testing.T) {
	db := newDB(t)
	link := filepath.Join(t.TempDir(), "link.db")
	check(os.Symlink(db.path, link))
	holder := exec.CommandContext(t.Context(), must(os.Executable()))
	holder.Env = append(os.Environ(), holdVariable+"="+link)
	must(holder.StdinPipe())
	output := must(holder.StdoutPipe())
	check(holder.Start())
	must(bufio.NewReader(output).ReadString('\n'))

	if _, err := db.BeginRun(t.Context(), "docs", nil); !errors.Is(err, ErrSourceBusy) {
		t.Errorf("second crawl: %v", err)
	}
	check(must(db.BeginRun(t.Context(), "blog", nil)).Close())

	check(holder.Process.Kill())
	_ = holder.Wait() // reports the kill
	run := must(db.BeginRun(t.Context(), "docs", nil))
	defer run.Close()
	if !run.Resumed {
		t.Error("the killed run was not resumed")
	}
	if _, err := db.BeginRun(t.Context(), "docs", nil); !errors.Is(err, ErrSourceBusy) {
		t.Errorf("second crawl in one process: %v", err)
	}
}

func TestAnotherAnalyzerVersionReindexes(t *testing.T) {
	db := newDB(t)
	run := begin(t, db)
	store(run, Visit{Target: page("a"), Content: &Content{Text: "lions", Headings: []Heading{{Text: "tigers"}}}})
	execute(db.path, `UPDATE analyzer SET version = -1; UPDATE documents SET text = 'pumas'`)

	reopened := must(Open(t.Context(), db.path))
	defer reopened.Close()
	expect(t, "by text", find(reopened, "puma"), "a")
	expect(t, "by heading", find(reopened, "tiger"), "a")
	expect(t, "by an old term", find(reopened, "lion"))
}

func TestReadersDoNotWaitForAWriter(t *testing.T) {
	db := newDB(t)
	store(begin(t, db), Visit{Target: page("a"), Content: &Content{Text: "lion"}})
	tx := must(db.writer.BeginTx(t.Context(), nil))
	must(tx.Exec(`DELETE FROM segments`))

	reader := must(Open(t.Context(), db.path))
	expect(t, "during a write", find(reader, "lion"), "a")
	check(errors.Join(reader.Close(), tx.Rollback()))
}

func TestAFileThatIsUpgradedWhileOpenIsLeftAlone(t *testing.T) {
	for _, upgrade := range []string{`PRAGMA user_version = 1000`, `UPDATE analyzer SET version = 1000`} {
		db := newDB(t)
		documents := []Document{{URL: origin, Content: Content{Text: "lion"}}}
		check(db.Push(t.Context(), "docs", documents))
		execute(db.path, upgrade+`; UPDATE records SET records = x'0102030405'`) // sealed for another version
		viewErr := db.View(t.Context(), func(string) bool { return true }, func(*View) error { return nil })
		pushErr := db.Push(t.Context(), "docs", documents)
		var untouched bool
		check(db.readers.QueryRow(`SELECT version > 0 AND records = x'0102030405' FROM analyzer, records`).Scan(&untouched))
		if !errors.Is(viewErr, errUpgraded) || !errors.Is(pushErr, errUpgraded) || !untouched {
			t.Errorf("after %s: a search got %v, a push got %v, and the index is untouched: %t", upgrade, viewErr, pushErr, untouched)
		}
	}
}
