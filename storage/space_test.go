package storage

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// SQLite reports a file that has reached max_page_count as it does a full disk.
func TestFullDiskLosesNothing(t *testing.T) {
	db := newDB(t)
	run := must(db.BeginRun(t.Context(), "docs", []string{origin}))
	store(run, Visit{Target: page("a"), Outcome: Indexed, Content: &Content{Text: "lion"}})
	run = next(run)
	var words strings.Builder
	for i := range 20000 {
		fmt.Fprint(&words, "wolf w", i, " ")
	}
	long := &Content{Text: words.String()}
	store(run, Visit{Target: page("a"), Outcome: Indexed, Content: long, Found: []Target{page("b")}})

	must(db.writer.Exec(`PRAGMA max_page_count = 1`))
	visit := Visit{Target: page("b"), Outcome: Indexed, Content: &Content{Title: "b", Text: long.Text}}
	_, commitErr := run.Commit(t.Context(), Batch{Visits: []Visit{visit}})
	_, finishErr := run.Finish(t.Context(), false)
	for _, err := range []error{commitErr, finishErr} {
		if err == nil || !strings.Contains(err.Error(), "free some space") {
			t.Errorf("got %v", err)
		}
	}
	expect(t, "while full", find(db, "lion"), "a")
	check(run.Close())

	must(db.writer.Exec(`PRAGMA max_page_count = 1000000`))
	run = begin(t, db)
	expect(t, "queue", queue(run), "b")
	store(run, visit)
	must(run.Finish(t.Context(), false))
	expect(t, "afterwards", find(db, "wolf"), "a", "b")
}

// pushLarge makes the write-ahead log pass its bound.
func pushLarge(db *DB, name string) {
	content := Content{Text: "lion", Metadata: Metadata{"filler": {strings.Repeat("x", maxWALBytes)}}}
	check(db.Push(context.Background(), "docs", []Document{{URL: page(name).URL, Content: content}}))
}

func TestTheWALDoesNotKeepItsPeakSize(t *testing.T) {
	db := newDB(t)
	pushLarge(db, "a")
	if size := db.walBytes(); size > maxWALBytes {
		t.Errorf("after a large write it has %d bytes", size)
	}

	for _, err := range db.Documents(t.Context(), "", PartMetadata) {
		check(err)
		pushLarge(db, "b")
		if db.walBytes() <= maxWALBytes {
			t.Error("it was emptied under a reader")
		}
	}
	check(db.Push(t.Context(), "docs", nil))
	var timeout int64
	check(db.writer.QueryRow(`PRAGMA busy_timeout`).Scan(&timeout))
	if size := db.walBytes(); size > maxWALBytes || timeout != writerPatience.Milliseconds() {
		t.Errorf("once the reader has left it has %d bytes, and writes wait for %d ms", size, timeout)
	}
	expect(t, "found", find(db, "lion"), "a", "b")
}

// holds tells whether some bytes are anywhere in the files of an open index.
func holds(db *DB, secret []byte) bool {
	return bytes.Contains(must(os.ReadFile(db.path)), secret) || bytes.Contains(must(os.ReadFile(db.path+"-wal")), secret)
}

func TestWhatIsErasedLeavesNoTrace(t *testing.T) {
	newHome(t)
	db := newDB(t)
	// With so much else in it, the file is not made anew by shrink.
	check(db.Push(t.Context(), "other", []Document{{URL: origin, Content: Content{Text: strings.Repeat("public ", 100_000)}}}))
	for _, repeats := range []int{1, 2000} { // within a page of the file, and beyond it
		text := strings.Repeat("falcon ", repeats)
		var sealed []byte
		check(saveJar(t, db, "docs", text))
		check(db.readers.QueryRow(`SELECT substr(sealed, -16) FROM jars`).Scan(&sealed))
		check(db.Push(t.Context(), "docs", []Document{{URL: page("falcon").URL, Content: Content{Title: "falcon", Text: text}}}))
		if !holds(db, sealed) || !holds(db, []byte("falcon")) {
			t.Fatal("nothing was stored")
		}

		jar := must(db.OpenJar(t.Context(), "docs"))
		check(jar.Clear(t.Context()))
		check(jar.Close())
		if holds(db, sealed) {
			t.Errorf("%d: the cleared cookies are still in the file", repeats)
		}
		must(db.Empty(t.Context(), "docs"))
		if holds(db, []byte("falcon")) {
			t.Errorf("%d: the emptied source is still in the file", repeats)
		}
	}
}

// One packer serves a batch, and one unpacker an export, so neither may keep anything of the document before.
func TestHTMLIsPackedAgainstItsOwnTextAlone(t *testing.T) {
	var packer htmlPacker
	var unpacker htmlUnpacker
	texts := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.String().Draw(t, "unit"), rapid.SampledFrom([]int{0, 1, 30, 5000}).Draw(t, "repeats"))
	})
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		content := &Content{Text: text, HTML: texts.Draw(t, "markup") + text[rapid.IntRange(0, len(text)).Draw(t, "from"):]}
		if html, err := unpacker.unpack(packer.pack(content), text); html != content.HTML || err != nil {
			t.Fatalf("%d bytes came back as %d: %v", len(content.HTML), len(html), err)
		}
	})
}

func TestHTMLComesBackWholeAndTakesLittleRoom(t *testing.T) {
	db := newDB(t)
	for _, words := range []int{0, 1, 500, 30_000} {
		var text strings.Builder
		for i := range words {
			fmt.Fprintf(&text, "%x\x00\xff ", i*i*7919)
		}
		content := Content{Text: text.String(), HTML: "<p>" + text.String() + "</p>"}
		check(db.Push(t.Context(), "docs", []Document{{URL: origin, Content: content}}))
		var size int
		check(db.readers.QueryRow(`SELECT length(html) FROM documents`).Scan(&size))
		if got := must(db.Document(t.Context(), "", origin)); got.HTML != content.HTML || words == 500 && size > len(content.HTML)/10 {
			t.Errorf("%d words: %d bytes of HTML were stored in %d, and came back as %d", words, len(content.HTML), size, len(got.HTML))
		}
	}
}
