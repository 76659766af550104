package storage

import (
	"context"
	"database/sql"
)

// LogQuery asks for a page of the log. A filter that is zero selects all.
type LogQuery struct {
	Source string
	// URL is spelled as the log has it.
	URL     string
	Outcome Outcome
	Status  int
	// Contains is looked for in the URL and the reason, whatever the case of its ASCII letters.
	Contains      string
	Limit, Offset int
}

// LogPage is a part of the log.
type LogPage struct {
	// Entries has the latest visit first, and is never nil.
	Entries []LogEntry `json:"entries"`
	Total   int        `json:"total"`
	// Outcomes counts the entries that pass every filter but Outcome.
	Outcomes map[Outcome]int `json:"outcomes"`
}

// selection returns the FROM and WHERE of every filter but Outcome. It has only the conditions that are set, and no
// join, since it is tested on each URL.
func (q LogQuery) selection() (clause string, args []any) {
	clause = ` FROM urls u WHERE true`
	for _, filter := range []struct {
		set       bool
		condition string
		value     any
	}{
		{q.URL != "", `source_id IN (SELECT id FROM sources) AND url = ?`, q.URL}, // which an index serves
		{q.Source != "", `+source_id = (SELECT id FROM sources WHERE name = ?)`, q.Source},
		{q.Status != 0, `status = ?`, q.Status},
		{q.Contains != "", `instr(lower(url || char(10) || reason), lower(?))`, q.Contains},
	} {
		if filter.set {
			clause, args = clause+` AND `+filter.condition, append(args, filter.value)
		}
	}
	return clause, args
}

// LogPage answers a query from one snapshot.
func (db *DB) LogPage(ctx context.Context, q LogQuery) (LogPage, error) {
	selection, args := q.selection()
	page := LogPage{Entries: []LogEntry{}, Outcomes: map[Outcome]int{}}
	count := func(rows *sql.Rows, outcome *Outcome) error {
		var n int
		err := rows.Scan(outcome, &n)
		page.Outcomes[*outcome] = n
		if q.Outcome == "" || q.Outcome == *outcome {
			page.Total += n
		}
		return err
	}
	err := transact(ctx, db.readers, func(tx *sql.Tx) error {
		if _, err := collect(stream(ctx, tx, count, `SELECT `+shownOutcome+`, count(*)`+selection+` GROUP BY 1`, args...)); err != nil {
			return err
		}
		if q.Outcome != "" {
			selection, args = selection+` AND `+shownOutcome+` = ?`, append(args, q.Outcome)
		}
		// Only the ids are sorted, and only the page's entries are made.
		const latestFirst = ` ORDER BY visited_at DESC, u.id DESC`
		entries, err := collect(stream(ctx, tx, scanLogEntry,
			selectLog+`u.id IN (SELECT id`+selection+latestFirst+` LIMIT ? OFFSET ?)`+latestFirst, append(args, q.Limit, q.Offset)...))
		page.Entries = append(page.Entries, entries...)
		return err
	})
	return page, db.explain(err)
}
