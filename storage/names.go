package storage

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
)

// maxSamples is how many values are kept for a name.
const maxSamples = 3

// Name is a name of metadata or of a field, as the documents of a source use it.
type Name struct {
	Name string `json:"name"`
	// Documents counts those that have a value.
	Documents int `json:"documents"`
	// Samples are the first few different values, and URL is the first document's.
	Samples []string `json:"samples"`
	URL     string   `json:"url"`
}

// Names are those that a source uses, in order.
type Names struct {
	// Documents counts all that were looked at.
	Documents int    `json:"documents"`
	Fields    []Name `json:"fields"`
	Metadata  []Name `json:"metadata"`
}

// MetadataNames reads every document of a source, or of all if the name is empty, for its metadata and mapped fields.
func (db *DB) MetadataNames(ctx context.Context, source string) (Names, error) {
	id, err := findSource(ctx, db.readers, source)
	if err != nil {
		return Names{}, err
	}
	scan := func(rows *sql.Rows, d *Document) error {
		var listed Metadata
		err := rows.Scan(&d.URL, asJSON{&d.Fields}, asJSON{&d.Metadata}, asJSON{&listed})
		d.Metadata = d.Metadata.withMissing(listed)
		return err
	}
	documents, fields, metadata := 0, tally{}, tally{}
	for d, err := range stream(ctx, db.readers, scan, `SELECT d.url, fields, d.metadata, u.metadata`+fromDocuments+`
		WHERE shown AND ? IN (0, d.source_id) ORDER BY d.id`, id) {
		if err != nil {
			return Names{}, db.explain(err)
		}
		documents++
		for name, values := range d.Metadata {
			metadata.add(name, d.URL, values)
		}
		for name, values := range d.Fields {
			fields.add(name, d.URL, Texts(values))
		}
	}
	return Names{documents, fields.sorted(), metadata.sorted()}, nil
}

type tally map[string]Name

func (t tally) add(name, url string, values []string) {
	n, known := t[name]
	if !known {
		n = Name{Name: name, URL: url}
	}
	n.Documents++
	for _, value := range values {
		if len(n.Samples) < maxSamples && !slices.Contains(n.Samples, value) {
			n.Samples = append(n.Samples, value)
		}
	}
	t[name] = n
}

func (t tally) sorted() []Name {
	names := slices.AppendSeq([]Name{}, maps.Values(t))
	slices.SortFunc(names, func(a, b Name) int { return strings.Compare(a.Name, b.Name) })
	return names
}
