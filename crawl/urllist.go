package crawl

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rendex/rendex/crawl/scope"
)

// A line of a URL list has up to maxListLine bytes, and a row up to maxRowLines lines.
const (
	maxListLine = 1 << 20
	maxRowLines = 100
)

var (
	// webAddress is a cell that is meant as a URL: one with a scheme, or a host name and perhaps a path.
	webAddress = regexp.MustCompile(`^(?i)(?:[a-z]+:/|(?:(?:[\pL\pN-]+\.)+\pL{2,}|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:/\S*)?$)`)
	// comment is a remark on a line of its own, or after a URL.
	comment = regexp.MustCompile(`(?:^|\s)#.*`)
	// unclosed is a row that ends inside a quoted cell.
	unclosed = regexp.MustCompile(`^(?:(?:"(?:[^"]|"")*"|[^"#\t;,][^\t;,]*|)[\t;,])*"(?:[^"]|"")*$`)
	// firstSeparator finds what ends the first cell of a row.
	firstSeparator = regexp.MustCompile(`^(?:"(?:[^"]|"")*"\s*?|[^"\t;,]*)([\t;,])`)
)

// readURLList yields the normalised URLs in a file, or nothing if path is empty. An error is the last thing it yields.
func readURLList(path string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if path == "" {
			return
		}
		file, err := os.Open(path)
		if err == nil {
			defer file.Close()
			table := slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(path)))
			err = scanURLList(file, table, func(url string) bool { return yield(url, nil) })
		}
		if err != nil {
			yield("", fmt.Errorf("url_list_file %s: %w", path, err))
		}
	}
}

// scanURLList reads one URL a row. Rows before the first are headings.
func scanURLList(r io.Reader, table bool, yield func(string) bool) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(nil, maxListLine)
	found, reader := false, rowReader{table: table, separator: '\t'}
	for number, row := range rowsOf(lines, table) {
		typed, blank := reader.urlIn(strings.TrimSpace(row))
		switch {
		case blank:
			continue
		case table && unclosed.MatchString(row):
			return fmt.Errorf("line %d opens a quotation mark that is not closed: close it or remove it", number)
		case typed == "" && !found:
			continue
		case typed == "":
			return fmt.Errorf("line %d holds no URL: write one such as https://example.com/page, or begin the line with #", number)
		case strings.ContainsRune(typed, '\uFFFD'):
			return fmt.Errorf("line %d is not UTF-8: save the file as that", number)
		}
		url, err := scope.Start(typed)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if found = true; !yield(url) {
			return nil
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return fmt.Errorf("a line is longer than %d MiB: write one URL a line", maxListLine>>20)
	case lines.Err() == nil && !found:
		return errors.New("it holds no URL: save it as text or CSV, with one URL a line")
	}
	return lines.Err()
}

// rowsOf yields each row with the number of its first line. In a table, a quoted cell may go on over several lines.
func rowsOf(lines *bufio.Scanner, table bool) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var row []string
		number := 1
		for lines.Scan() {
			for line := range strings.SplitSeq(lines.Text(), "\r") {
				row = append(row, line)
				text := strings.Join(row, " ")
				if table && len(row) < maxRowLines && unclosed.MatchString(text) {
					continue
				}
				if !yield(number, text) {
					return
				}
				number, row = number+len(row), row[:0]
			}
		}
		yield(number, strings.Join(row, " "))
	}
}

// numberedRow matches a table's row whose first cell only looks like a comment, as in "#1 pick,https://example.com".
var numberedRow = regexp.MustCompile(`^#\d[^,;\t]*[,;\t].*://`)

// rowReader finds the URLs in the rows of one file.
type rowReader struct {
	table bool
	// separator is the likeliest one: in a table that of the row before, and else a tab.
	separator rune
}

// urlIn returns the cell of a row that is its URL, or "". A URL may hold commas and semicolons, so a row that begins with
// one is split at those only in a table.
func (r *rowReader) urlIn(row string) (url string, blank bool) {
	first, _, _ := strings.Cut(row, "\t")
	switch first = comment.ReplaceAllString(first, ""); {
	case strings.Trim(row, "\t;,\" ") == "", row[0] == '#' && (!r.table || !numberedRow.MatchString(row)):
		return "", true
	case !r.table && webAddress.MatchString(first):
		return strings.TrimSpace(first), false
	}
	separators := r.separatorsFor(row)
	used := separators[0]
	for _, separator := range separators {
		if url = urlAmong(cellsOf(row, separator)); url != "" {
			used = separator
			break
		}
	}
	if r.table {
		r.separator = used
	}
	return url, false
}

// separatorsFor returns those that a row may have, the likeliest first. What follows a quoted cell leaves no doubt.
func (r *rowReader) separatorsFor(row string) (separators []rune) {
	if row[0] != '"' && strings.ContainsRune(row, r.separator) {
		separators = append(separators, r.separator)
	}
	if match := firstSeparator.FindStringSubmatch(row); match != nil {
		separators = append(separators, rune(match[1][0]))
	}
	return append(separators, '\t', ',', ';')
}

func cellsOf(row string, separator rune) []string {
	reader := csv.NewReader(strings.NewReader(row))
	reader.LazyQuotes, reader.Comma = true, separator
	cells, _ := reader.Read() // with lazy quotes, any line is a row
	for i, cell := range cells {
		cells[i] = strings.Trim(strings.TrimSpace(cell), `"`)
	}
	return cells
}

// urlAmong returns the first cell that is a URL with its scheme, or else the first that is one without, or "".
func urlAmong(cells []string) (url string) {
	for _, cell := range cells {
		if webAddress.MatchString(cell) {
			if strings.Contains(cell, "://") {
				return cell
			}
			url = cmp.Or(url, cell)
		}
	}
	return url
}
