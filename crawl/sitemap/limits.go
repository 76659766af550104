package sitemap

import (
	"fmt"
	"io"
)

// The limits on one file. The protocol allows 50 MiB and 50,000 entries, which sites often exceed.
const (
	// maxSize is in bytes, after decompression.
	maxSize    = 100 << 20
	maxEntries = 500_000

	// maxGap is the most bytes from one entry to the next. It bounds what the parser holds, and ends a bomb early.
	maxGap = 8 << 20
	// maxMetadata is in bytes of memory, of which a value takes valueOverhead beside its text.
	maxMetadata   = 128 << 20
	valueOverhead = 160

	strictSize    = 10 << 20
	strictEntries = 50_000
	// strictLength is the length of the shortest URL that is too long.
	strictLength = 2048
)

// LimitError means that a file is past a limit.
type LimitError struct{ text string }

func (e *LimitError) Error() string { return e.text }

// limits counts what a file has used up.
type limits struct {
	strict bool
	// size and gap are the bytes read in all, and since the last entry.
	size, gap int
	// urlBytes can outgrow size, as a long base makes short links long.
	entries, urlBytes int
	err               error
}

func (l *limits) check() error {
	const split = "split it and list the parts in an index"
	fail := func(format string, limit int) { l.err = &LimitError{fmt.Sprintf(format, limit)} }
	switch {
	case l.err != nil:
	case l.strict && l.size > strictSize:
		fail("the sitemap is larger than the %d MiB that strict_sitemaps allows: "+split, strictSize>>20)
	case l.strict && l.entries > strictEntries:
		fail("the sitemap has more than the %d entries that strict_sitemaps allows: "+split, strictEntries)
	case max(l.size, l.urlBytes) > maxSize:
		fail("the sitemap is larger than %d MiB: "+split, maxSize>>20)
	case l.entries > maxEntries:
		fail("the sitemap has over %d entries: "+split, maxEntries)
	case l.gap > maxGap:
		fail("the sitemap goes on for over %d MiB without an entry: check what generates it", maxGap>>20)
	}
	return l.err
}

// meter returns a reader that fails once r has passed a limit, or has failed.
func (l *limits) meter(r io.Reader) io.Reader { return &meter{r: r, limits: l} }

type meter struct {
	r      io.Reader
	limits *limits
	err    error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err != nil {
		return 0, m.err
	}
	n, m.err = m.r.Read(p)
	m.limits.size += n
	m.limits.gap += n
	if err := m.limits.check(); err != nil {
		m.err = err
	}
	return n, m.err
}
