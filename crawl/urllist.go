package crawl

import (
	"bufio"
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
	// separator finds what stands between the cells of a row.
	separator = regexp.MustCompile(`^(?:"(?:[^"]|"")*"\s*?|[^"\t;,]*)([\t;,])`)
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
	found, tabs := false, true
	for number, row := range rowsOf(lines, table) {
		// In a table, a tab in one row alone is part of a cell.
		hasTab := strings.Contains(row, "\t")
		cells := cellsOf(strings.TrimSpace(row), table, !table || tabs && hasTab)
		if len(cells) == 0 {
			continue
		}
		tabs = hasTab
		i := slices.IndexFunc(cells, func(cell string) bool { return strings.Contains(cell, "://") && webAddress.MatchString(cell) })
		if i < 0 {
			i = slices.IndexFunc(cells, webAddress.MatchString)
		}
		switch {
		case table && unclosed.MatchString(row):
			return fmt.Errorf("line %d opens a quotation mark that is not closed: close it or remove it", number)
		case i < 0 && !found:
			continue
		case i < 0:
			return fmt.Errorf("line %d holds no URL: write one such as https://example.com/page, or begin the line with #", number)
		case strings.ContainsRune(cells[i], '\uFFFD'):
			return fmt.Errorf("line %d is not UTF-8: save the file as that", number)
		}
		url, err := scope.Start(cells[i])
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

// cellsOf returns the cells of a line that are not empty. A URL may hold commas and semicolons, so a line that begins
// with one is split at those only in a table.
func cellsOf(line string, table, tabs bool) []string {
	first, _, _ := strings.Cut(line, "\t")
	cells := []string{comment.ReplaceAllString(first, "")}
	if line != "" && line[0] != '#' && (table || !webAddress.MatchString(cells[0])) {
		row := csv.NewReader(strings.NewReader(line))
		row.LazyQuotes, row.Comma = true, '\t'
		if match := separator.FindStringSubmatch(line); match != nil && (!tabs || line[0] == '"' || !strings.Contains(line, "\t")) {
			row.Comma = rune(match[1][0])
		}
		cells, _ = row.Read() // with lazy quotes, any line is a row
	}
	for i, cell := range cells {
		cells[i] = strings.Trim(strings.TrimSpace(cell), `"`)
	}
	return slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
}
