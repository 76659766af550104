package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/language"

	"github.com/rendex/rendex/crawl/dates"
	"github.com/rendex/rendex/storage"
)

// The limits of a push.
const (
	// maxBatch counts documents, and maxFields and maxValues what one has.
	maxBatch  = 1000
	maxFields = 200
	maxValues = 10_000
	// These count bytes. A line, such as a title, is sent whole with every result.
	maxFieldName = 100
	maxLine      = 10_000
)

type pushQuery struct {
	Source string `query:"source"`
}

type pushReceipt struct {
	Source string `json:"source"`
	Pushed int    `json:"pushed"`
}

func (s *Server) pushDocuments(c call, q pushQuery) (pushReceipt, error) {
	source, err := s.sources.Name(c.Context(), q.Source)
	if err != nil {
		return pushReceipt{}, err
	}
	data, err := readBody(c, s.maxPushSize, "send smaller batches, or raise max_push_size")
	if err != nil {
		return pushReceipt{}, err
	}
	documents, err := decodeBatch(data)
	if err != nil {
		return pushReceipt{}, badRequest("nothing was stored: %w", err)
	}
	return pushReceipt{source, len(documents)}, s.db.Push(c.Context(), source, documents)
}

// decodeBatch reads one document, or an array of them.
func decodeBatch(data []byte) ([]storage.Document, error) {
	if !bytes.HasPrefix(data, []byte("[")) {
		document, err := decodeDocument(data)
		if err != nil {
			return nil, fmt.Errorf("the document %w", err)
		}
		return []storage.Document{document}, nil
	}
	// What an array has no room for is dropped, so a huge batch of tiny values takes no memory.
	var batch [maxBatch + 1]json.RawMessage
	switch err := decodeJSON(data, &batch); {
	case err != nil:
		return nil, fmt.Errorf("the body %w", err)
	case batch[0] == nil:
		return nil, errors.New("the batch is empty")
	case batch[maxBatch] != nil:
		return nil, fmt.Errorf("the batch has over %d documents: split it", maxBatch)
	}
	var documents []storage.Document
	places := map[string]int{}
	for i := 0; batch[i] != nil; i++ {
		document, err := decodeDocument(batch[i])
		if err != nil {
			return nil, fmt.Errorf("document %d %w", i+1, err)
		}
		if first, repeated := places[document.URL]; repeated {
			return nil, fmt.Errorf("documents %d and %d both have the url %.300s: give each its own", first, i+1, document.URL)
		}
		places[document.URL], documents = i+1, append(documents, document)
	}
	return documents, nil
}

// pushedDocument is a document as a client writes it.
type pushedDocument struct {
	URL         string            `json:"url"`
	Title       string            `json:"title,omitempty"`
	Text        string            `json:"text,omitempty"`
	Description string            `json:"description,omitempty"`
	Author      string            `json:"author,omitempty"`
	Date        string            `json:"date,omitempty"`
	Language    string            `json:"language,omitempty"`
	FileType    string            `json:"file_type,omitempty"`
	ClickURL    string            `json:"click_url,omitempty"`
	Thumbnail   string            `json:"thumbnail,omitempty"`
	Images      []string          `json:"images,omitempty"`
	Group       string            `json:"group,omitempty"`
	Fields      map[string]values `json:"fields,omitempty"`
	Boost       *float64          `json:"boost,omitempty"`

	// The rest are Site Search 360's names.
	Content        string      `json:"content,omitempty"`
	Snippet        string      `json:"snippet,omitempty"`
	ContentGroup   string      `json:"contentGroup,omitempty"`
	ImageURL       string      `json:"imageUrl,omitempty"`
	DataPoints     []dataPoint `json:"dataPoints,omitempty"`
	StructuredData []dataPoint `json:"structuredData,omitempty"`
}

type dataPoint struct {
	Key   string `json:"key"`
	Value values `json:"value,omitempty"`
	Show  bool   `json:"show,omitempty"`
}

// values are those of a field. One may be written without its array, and none as null.
type values []storage.Value

func (v *values) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]storage.Value)(v))
}

// decodeDocument returns an error that follows the document's name.
func decodeDocument(data []byte) (d storage.Document, err error) {
	var p pushedDocument
	if err := decodeJSON(data, &p); err != nil {
		return d, err
	}
	for _, names := range [][3]string{
		{p.Text, p.Content, "text and content"}, {p.Description, p.Snippet, "description and snippet"},
		{p.Group, p.ContentGroup, "group and contentGroup"}, {p.Thumbnail, p.ImageURL, "thumbnail and imageUrl"},
	} {
		if names[0] != "" && names[1] != "" {
			return d, fmt.Errorf("has both %s, which are one thing: keep one", names[2])
		}
	}
	d = storage.Document{URL: p.URL, Content: storage.Content{
		Title: oneLine(p.Title), Text: blocks(p.Text + p.Content), Description: oneLine(p.Description + p.Snippet),
		Author: oneLine(p.Author), FileType: strings.ToLower(oneLine(p.FileType)), Group: oneLine(p.Group + p.ContentGroup),
		ClickURL: p.ClickURL, Thumbnail: p.Thumbnail + p.ImageURL, Images: p.Images,
	}}
	if strings.TrimSpace(d.URL) == "" {
		return d, errors.New("has no url")
	}
	if d.Title+d.Text == "" {
		return d, errors.New("has neither a title nor a text")
	}
	for name, line := range map[string]string{
		"title": d.Title, "description": d.Description, "author": d.Author, "file_type": d.FileType, "group": d.Group,
	} {
		if len(line) > maxLine {
			return d, fmt.Errorf("has over %d bytes as its %s: put the rest in its text", maxLine, name)
		}
	}
	if err := normaliseURLs(&d); err != nil {
		return d, err
	}
	if p.Date != "" {
		var known bool
		if d.Date, known = (dates.Reader{}).Read(p.Date); !known {
			return d, fmt.Errorf("has the date %.40q: write one after 1970 as 2026-03-01, or 2026-03-01T09:30:00Z", p.Date)
		}
	}
	if d.Language, err = languageTag(p.Language); err != nil {
		return d, err
	}
	d.Fields, err = p.fields()
	return d, err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// blocks gives text the form that a crawled page's has: one block a line, and no empty line.
func blocks(text string) string {
	var out strings.Builder
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			out.WriteString("\n" + line)
		}
	}
	return strings.TrimPrefix(out.String(), "\n")
}

// normaliseURLs also keeps out those, such as javascript:, that a page of results must not link to.
func normaliseURLs(d *storage.Document) (first error) {
	normalise := func(name string, url *string) {
		if *url == "" {
			return
		}
		var err error
		if *url, err = absoluteURL(*url); err != nil {
			first = cmp.Or(first, fmt.Errorf("has an unusable %s (%w): write it in full, as in https://example.com/page", name, err))
		}
	}
	normalise("url", &d.URL)
	normalise("click_url", &d.ClickURL)
	normalise("thumbnail", &d.Thumbnail)
	d.Images = slices.DeleteFunc(d.Images, func(url string) bool { return url == "" })
	for i := range d.Images {
		normalise("entry in images", &d.Images[i])
	}
	return first
}

// languageTag also takes the names by which Site Search 360's clients give the commoner languages.
func languageTag(written string) (string, error) {
	if written = strings.TrimSpace(written); written == "" {
		return "", nil
	}
	byName := map[string]string{
		"arabic": "ar", "chinese": "zh", "czech": "cs", "danish": "da", "dutch": "nl", "english": "en", "finnish": "fi", "french": "fr",
		"german": "de", "greek": "el", "hungarian": "hu", "italian": "it", "japanese": "ja", "korean": "ko", "norwegian": "no",
		"polish": "pl", "portuguese": "pt", "romanian": "ro", "russian": "ru", "spanish": "es", "swedish": "sv", "turkish": "tr",
	}
	if tag, known := byName[strings.ToLower(written)]; known {
		return tag, nil
	}
	tag, err := language.Raw.Parse(written)
	if err != nil {
		return "", fmt.Errorf("has the language %.40q: write a tag such as en or pt-BR", written)
	}
	return tag.String(), nil
}

// fields joins Fields and the data points. A name is spelled so that name:value in a query can have it.
func (p pushedDocument) fields() (storage.Fields, error) {
	var points []dataPoint
	for _, name := range slices.Sorted(maps.Keys(p.Fields)) {
		points = append(points, dataPoint{Key: name, Value: p.Fields[name]})
	}
	if p.Boost != nil {
		if *p.Boost < 1.0/storage.MaxBoost || *p.Boost > storage.MaxBoost {
			return nil, fmt.Errorf("has the boost %g: use %g to %d, such as 2 to raise or 0.5 to lower", *p.Boost, 1.0/storage.MaxBoost, storage.MaxBoost)
		}
		points = append(points, dataPoint{Key: "boost", Value: values{{Text: strconv.FormatFloat(*p.Boost, 'f', -1, 64), Kind: storage.KindNumber}}})
	}
	builtIn := []string{
		"url", "source", "title", "text", "description", "author", "date", "language", "file_type", "click_url", "thumbnail", "images", "group",
	}
	fields, total := storage.Fields{}, 0
	for _, point := range slices.Concat(points, p.DataPoints, p.StructuredData) {
		name := strings.Join(strings.FieldsFunc(point.Key, func(r rune) bool {
			return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("_-.", r)
		}), "_")
		switch total += len(point.Value); {
		case name == "" || len(name) > maxFieldName:
			return nil, fmt.Errorf("has a field named %.40q: give it a name of 1 to %d letters", point.Key, maxFieldName)
		case slices.Contains(builtIn, strings.ToLower(name)):
			return nil, fmt.Errorf("has a field named %s, as a built-in one is: rename it, or make it a member of the document", name)
		}
		for _, value := range point.Value {
			if value.Text = oneLine(value.Text); value.Text != "" {
				fields[name] = append(fields[name], value)
			}
		}
		if len(fields) > maxFields || total > maxValues {
			return nil, fmt.Errorf("has over %d fields or %d values: put some in its text", maxFields, maxValues)
		}
	}
	return fields, nil
}
