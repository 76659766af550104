package storage

import (
	"context"
	"database/sql"
	"strings"
)

// Phrase is a run of analysed terms that must appear next to each other.
type Phrase struct {
	Terms []string
	// Prefix lets the last term match the beginning of a longer one.
	Prefix bool
}

// Weights say how much an occurrence counts in each part of a document.
type Weights struct {
	Title, Headings, Description, Text float64
}

// Match selects the documents that hold all of its phrases, of which there must be at least one.
type Match struct {
	Phrases []Phrase
	Weights Weights
	// Source is the name of the source to search. If it is empty, all are searched.
	Source        string
	Limit, Offset int
}

// Hit is a document that matched.
type Hit struct {
	Document
	// Score is the BM25 score. Higher is better.
	Score float64
}

// Match returns one page of hits, the best first, and the number of them in all. Package search builds on it.
func (db *DB) Match(ctx context.Context, m Match) (hits []Hit, total int, err error) {
	err = transact(ctx, db.readers, func(tx *sql.Tx) error {
		source, err := findSource(ctx, tx, m.Source)
		if err != nil {
			return err
		}
		// The plus keeps the filter out of FTS5, which would run the match once for each id.
		const matching = `FROM terms
			WHERE terms MATCH ?1 AND (?2 = 0 OR +rowid IN (SELECT id FROM documents WHERE source_id = ?2))`
		expression := m.expression()
		if err := tx.QueryRowContext(ctx, `SELECT count(*) `+matching, expression, source).Scan(&total); err != nil {
			return err
		}
		scan := func(rows *sql.Rows, hit *Hit) error { return rows.Scan(&hit.id, &hit.Score) }
		hits, err = collect(stream(ctx, tx, scan,
			`SELECT rowid, -bm25(terms, ?3, ?4, ?5, ?6) AS score `+matching+` ORDER BY score DESC, rowid LIMIT ?7 OFFSET ?8`,
			expression, source, m.Weights.Title, m.Weights.Headings, m.Weights.Description, m.Weights.Text,
			m.Limit, m.Offset))
		if err != nil {
			return err
		}
		for i := range hits {
			for document, err := range stream(ctx, tx, scanDocument, selectDocuments+`WHERE d.id = ?`, hits[i].id) {
				if err != nil {
					return err
				}
				hits[i].Document = document
			}
		}
		return nil
	})
	return hits, total, db.explain(err)
}

// expression writes the phrases in FTS5's syntax. All text is quoted, so none of it is read as an operator.
func (m Match) expression() string {
	phrases := make([]string, len(m.Phrases))
	for i, phrase := range m.Phrases {
		phrases[i] = `"` + strings.ReplaceAll(strings.Join(phrase.Terms, " "), `"`, `""`) + `"`
		if phrase.Prefix {
			phrases[i] += "*"
		}
	}
	return strings.Join(phrases, " AND ")
}
