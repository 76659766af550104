package sitemap

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
)

// isURLList tells whether at least half of the lines that a file begins with are URLs.
func isURLList(head []byte) bool {
	var urls, others int
	for line := range strings.FieldsFuncSeq(string(head), isLineEnd) {
		switch url := urlOf(line); {
		case isAbsolute(url):
			urls++
		case url != "":
			others++
		}
	}
	return urls > 0 && urls >= others
}

func readLines(r io.Reader, out *collector) error {
	out.format = Text
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 2*maxGap)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
			return end + 1, data[:end], nil
		}
		// After a failed read, the last line may be only the beginning of a URL.
		if atEOF && len(data) > 0 && lines.Err() == nil {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	for lines.Scan() {
		if url := urlOf(lines.Text()); url != "" {
			out.add(Entry{URL: url}, nil)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("the sitemap is cut off: %w", err)
	}
	return nil
}

// urlOf returns what a line of a list offers as a URL, or "" if it is blank or a comment. A list that comes from a
// spreadsheet may have quotes and further columns.
func urlOf(line string) string {
	line, _, _ = strings.Cut(trim(line), "\t")
	if quoted, is := strings.CutPrefix(line, `"`); is {
		line, _, _ = strings.Cut(quoted, `"`)
	}
	if strings.HasPrefix(line, "#") {
		return ""
	}
	return strings.TrimSpace(line)
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }
