package storage

import (
	"context"
	"database/sql"
	"iter"
	"time"
)

// Outcome is how the latest visit to a URL ended.
type Outcome string

// The outcomes in the log.
const (
	// Indexed is a page that was read, whether or not it had changed.
	Indexed Outcome = "indexed"
	// Listed is a sitemap that was read.
	Listed     Outcome = "listed"
	Redirected Outcome = "redirected"
	Skipped    Outcome = "skipped"
	Gone       Outcome = "gone"
	Failed     Outcome = "failed"
)

// Counts are the URLs of a run, by outcome. A sitemap counts only as Queued, Sitemaps or Failed.
type Counts struct {
	Queued     int `json:"queued"`
	Indexed    int `json:"indexed"`
	Redirected int `json:"redirected"`
	Skipped    int `json:"skipped"`
	Gone       int `json:"gone"`
	Failed     int `json:"failed"`
	Sitemaps   int `json:"sitemaps"`
	// Rendered counts the visits, of any outcome, that needed Chrome.
	Rendered int `json:"rendered"`
}

// Done is the number of URLs that have an outcome, without the sitemaps that were read.
func (c Counts) Done() int {
	return c.Indexed + c.Redirected + c.Skipped + c.Gone + c.Failed
}

// Plus returns the sum of two counts.
func (c Counts) Plus(d Counts) Counts {
	return Counts{
		Queued: c.Queued + d.Queued, Indexed: c.Indexed + d.Indexed, Redirected: c.Redirected + d.Redirected,
		Skipped: c.Skipped + d.Skipped, Gone: c.Gone + d.Gone, Failed: c.Failed + d.Failed,
		Sitemaps: c.Sitemaps + d.Sitemaps, Rendered: c.Rendered + d.Rendered,
	}
}

func (c *Counts) count(outcome Outcome, sitemap, rendered bool, n int) {
	if rendered {
		c.Rendered += n
	}
	switch {
	case outcome == Failed:
		c.Failed += n
	case outcome == Listed:
		c.Sitemaps += n
	case sitemap:
	case outcome == Indexed:
		c.Indexed += n
	case outcome == Redirected:
		c.Redirected += n
	case outcome == Skipped:
		c.Skipped += n
	case outcome == Gone:
		c.Gone += n
	}
}

// Counts returns the run's counts, those from before an interruption included.
func (r *Run) Counts(ctx context.Context) (Counts, error) {
	scan := func(rows *sql.Rows, c *Counts) error {
		var outcome Outcome
		var queued, sitemap, rendered bool
		var n int
		err := rows.Scan(&queued, &outcome, &sitemap, &rendered, &n)
		if queued {
			c.Queued = n
		} else {
			c.count(outcome, sitemap, rendered, n)
		}
		return err
	}
	var total Counts
	for group, err := range stream(ctx, r.db.readers, scan, `
		SELECT due_at IS NOT NULL, outcome, sitemap, rendered, count(*) FROM urls
		WHERE source_id = ? AND run_id = ? GROUP BY 1, 2, 3, 4`, r.sourceID, r.id) {
		if err != nil {
			return Counts{}, err
		}
		total = total.Plus(group)
	}
	return total, nil
}

// LogEntry is the latest visit to one URL.
type LogEntry struct {
	URL     string  `json:"url"`
	Role    Role    `json:"role"`
	Outcome Outcome `json:"outcome"`
	// Status is the HTTP status, or 0 if there was no answer.
	Status  int       `json:"status,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	FoundOn string    `json:"found_on,omitempty"`
	Time    time.Time `json:"time"`
}

// LogFilter selects entries of the log. The zero value selects all.
type LogFilter struct {
	Role    Role
	Outcome Outcome
	// WithReason leaves out the entries that have no reason.
	WithReason bool
}

// Log yields the URLs that the run is done with, in the order in which the source first met them.
func (r *Run) Log(ctx context.Context, filter LogFilter) iter.Seq2[LogEntry, error] {
	scan := func(rows *sql.Rows, e *LogEntry) error {
		var visited int64
		err := rows.Scan(&e.URL, &e.Role, &e.Outcome, &e.Status, &e.Reason, &e.FoundOn, &visited)
		e.Time = time.UnixMilli(visited).UTC()
		return err
	}
	return stream(ctx, r.db.readers, scan, `
		SELECT url, role, outcome, status, reason, found_on, visited_at FROM urls
		WHERE run_id = ? AND due_at IS NULL AND ? IN ('', role) AND ? IN ('', outcome) AND (NOT ? OR reason <> '')
		ORDER BY id`, r.id, filter.Role, filter.Outcome, filter.WithReason)
}
