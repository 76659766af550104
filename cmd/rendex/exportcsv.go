package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/rendex/rendex/storage"
)

// cellLength is the most UTF-16 units that a cell takes of a value. Excel's cells hold 32,767, and it reads the rest as
// new rows. The difference is room for the apostrophes of [inert].
const cellLength = 21000

// fieldPrefix begins the name of a mapped field's column.
const fieldPrefix = "fields."

// builtInColumns come first in a row. The mapped fields follow, and then the text.
func builtInColumns() []string {
	return []string{"url", "title", "source", "description", "author", "date", "language", "file_type", "group", "click_url", "thumbnail", "indexed_at"}
}

// valuesOf returns a document's values by the names of their columns.
func valuesOf(d storage.Document) map[string]string {
	values := map[string]string{
		"url": d.URL, "title": d.Title, "source": d.Source, "description": d.Description, "author": d.Author,
		"date": rfc3339(d.Date), "language": d.Language, "file_type": d.FileType, "group": d.Group,
		"click_url": d.ClickURL, "thumbnail": d.Thumbnail, "indexed_at": rfc3339(d.IndexedAt), "text": d.Text,
	}
	for name, field := range d.Fields {
		values[fieldPrefix+name] = strings.Join(storage.Texts(field), "; ")
	}
	return values
}

// column is a value's place in a row. Its width is the number of cells that its longest value takes.
type column struct {
	name  string
	width int
}

// exportCSV reads the documents twice, as the header depends on all of them.
func exportCSV(w io.Writer, all documents) error {
	columns, err := columnsFor(all)
	if err != nil {
		return err
	}
	out := csv.NewWriter(w)
	if err := out.Write(csvHeader(columns)); err != nil {
		return err
	}
	for d, err := range all {
		if err != nil {
			return err
		}
		if err := out.Write(csvRow(columns, d)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// columnsFor returns columns that have room for every value of the documents.
func columnsFor(all documents) ([]column, error) {
	widths := map[string]int{}
	for d, err := range all {
		if err != nil {
			return nil, err
		}
		for name, value := range valuesOf(d) {
			cells := 0
			for ; value != ""; cells++ {
				_, value = cutCell(value)
			}
			widths[name] = max(widths[name], cells)
		}
	}
	fields := slices.DeleteFunc(slices.Sorted(maps.Keys(widths)), func(name string) bool { return !strings.HasPrefix(name, fieldPrefix) })
	var columns []column
	for _, name := range slices.Concat(builtInColumns(), fields, []string{"text"}) {
		columns = append(columns, column{name, max(widths[name], 1)})
	}
	return columns, nil
}

// csvHeader numbers the further cells of a column as in text_2 and fields_2.body, which no mapped field can be named.
func csvHeader(columns []column) (row []string) {
	for _, c := range columns {
		row = append(row, inert(c.name))
		first, _, _ := strings.Cut(c.name, ".")
		for n := 2; n <= c.width; n++ {
			row = append(row, inert(fmt.Sprintf("%s_%d%s", first, n, c.name[len(first):])))
		}
	}
	return row
}

func csvRow(columns []column, d storage.Document) (row []string) {
	values := valuesOf(d)
	for _, c := range columns {
		name, mapped := strings.CutPrefix(c.name, fieldPrefix)
		isNumber := mapped && len(d.Fields[name]) == 1 && d.Fields[name][0].Kind == storage.KindNumber
		rest := values[c.name]
		for range c.width {
			var cell string
			cell, rest = cutCell(rest)
			if !isNumber { // a negative number must stay a number
				cell = inert(cell)
			}
			row = append(row, cell)
		}
	}
	return row
}

// rfc3339 spells a time, or nothing for the zero time.
func rfc3339(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}

// cutCell splits off as much of a text as one cell holds.
func cutCell(text string) (cell, rest string) {
	if len(text) <= cellLength {
		return text, ""
	}
	units := 0
	for i, r := range text {
		if units >= cellLength {
			return text[:i], text[i:]
		}
		units += utf16.RuneLen(r)
	}
	return text, ""
}

// inert puts an apostrophe before what a spreadsheet could take for a formula. That may begin the cell, or follow a
// semicolon, a tab or a line break, since a spreadsheet that expects another separator begins a cell there.
func inert(text string) string {
	var cell strings.Builder
	cell.Grow(len(text) + 1)
	blank, begins := true, true
	for _, r := range printableText(text) {
		if begins && strings.ContainsRune("=+-@＝＋－＠", r) {
			cell.WriteByte('\'')
		}
		cell.WriteRune(r)
		blank = blank && unicode.IsSpace(r)
		begins = blank || r == ';' || r == '\t' || r == '\n' || begins && r == '"'
	}
	return cell.String()
}
