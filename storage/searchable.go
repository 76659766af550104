package storage

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/index"
)

// The built-in fields that the search index has values for.
const (
	FieldURL      = "url"
	FieldTitle    = "title"
	FieldAuthor   = "author"
	FieldDate     = "date"
	FieldLanguage = "language"
	FieldFileType = "file_type"
	FieldGroup    = "group"
)

// fieldBoost, if it is a positive number, multiplies a document's scores.
const fieldBoost = "boost"

// MaxBoost bounds a boost, and its inverse does so from below.
const MaxBoost = 1000

// searchable returns what the search index is to have of a document.
func (c *Content) searchable(id int64, address string) index.Document {
	d := index.Document{
		ID: id, URL: address, Language: analyze.LanguageOf(c.Language), Boost: 1,
		Title: c.Title, Description: c.Description, Text: c.Text,
		Extras: []string{c.Author, c.fileName(address)},
		Fields: []index.Field{
			{Name: FieldURL, Value: address},
			{Name: FieldTitle, Value: c.Title},
			{Name: FieldAuthor, Value: c.Author},
			{Name: FieldLanguage, Value: c.Language},
			{Name: FieldFileType, Value: c.FileType},
			{Name: FieldGroup, Value: c.Group},
		},
	}
	if !c.Date.IsZero() {
		d.Fields = append(d.Fields, index.Field{Name: FieldDate, Value: c.Date.UTC().Format(time.RFC3339)})
	}
	d.Headings, d.Quoted = c.withoutTeasers(address)
	for _, definition := range c.Definitions {
		d.Definitions = append(d.Definitions, definition.Text)
	}
	for _, citation := range c.Citations {
		d.Citations = append(d.Citations, index.Citation(citation))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		for _, value := range c.Fields[name] {
			isBoost := strings.EqualFold(name, fieldBoost)
			if boost, err := strconv.ParseFloat(value.Text, 32); isBoost && err == nil && boost > 0 {
				d.Boost = float32(min(max(boost, 1.0/MaxBoost), MaxBoost))
			}
			isText := value.Kind == KindText && !isBoost && !IsDate(value.Text)
			if isText {
				d.Extras = append(d.Extras, value.Text)
			}
			d.Fields = append(d.Fields,
				index.Field{Name: name, Value: value.Text, Mapped: true, Countable: isText || value.Kind == KindBoolean})
		}
	}
	return d
}

// fileName returns the last part of a URL's path, if it names a file. Every page would have the word html, so a page's
// name is without its extension.
func (c *Content) fileName(address string) string {
	u, err := url.Parse(address)
	if err != nil || path.Ext(u.Path) == "" {
		return ""
	}
	name := path.Base(u.Path)
	if c.FileType == "" || c.FileType == "html" {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// IsDate tells whether the text of a [Value] is a date.
func IsDate(text string) bool {
	const layout = "2006-01-02T15:04:05Z"
	return len(text) == len(layout) && text[4] == '-' && text[10] == 'T' && text[19] == 'Z'
}
