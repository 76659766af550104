package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

// printSummary says what a run did, and what needs a look.
func printSummary(w io.Writer, s crawl.Summary) {
	var details []string
	for _, detail := range []struct {
		n    int
		what string
	}{
		{s.Rendered, "rendered in Chrome"}, {s.Redirected, "redirected"}, {s.Skipped, "skipped"},
		{s.Gone, "gone"}, {s.Failed, "failed"}, {s.Limited, "over a limit"},
		{s.Duplicates, "identical to another"}, {s.Unchanged, "unchanged"},
	} {
		if detail.n > 0 {
			details = append(details, fmt.Sprintf("%d %s", detail.n, detail.what))
		}
	}
	if s.Logins > 0 {
		details = append(details, count(s.Logins, "login"))
	}
	line := fmt.Sprintf("Indexed %s of %s in %s", count(s.Indexed, "page"), printable(s.Source), roughly(s.Elapsed))
	if s.Resumed {
		line += " after resuming"
	}
	if len(details) > 0 {
		line += " (" + strings.Join(details, ", ") + ")"
	}
	if s.Documents != s.Indexed {
		line += fmt.Sprintf("; the source holds %d", s.Documents)
	}
	fmt.Fprintln(w, line+".")
	if s.Before > 0 && s.Kept == 0 {
		fmt.Fprintf(w, "Of the %s that it had before: %d updated, %d removed.\n", count(s.Before, "page"), s.Updated, s.Removed)
	}

	for _, failure := range s.Failures {
		fmt.Fprintln(w, "  failed:", printable(failure.String()))
	}
	if more := s.Failed - len(s.Failures); more > 0 {
		fmt.Fprintf(w, "  failed: %d more\n", more)
	}
	// A limit gives many URLs the same reason, and the first stands for them.
	for _, note := range slices.CompactFunc(slices.Clone(s.Notes), func(a, b crawl.Problem) bool { return a.Reason == b.Reason }) {
		printNote(w, note.String())
	}
	if s.Held > 0 {
		fmt.Fprintf(w, "  note: kept the earlier copy of %s, as a start URL or a sitemap has failed; --allow-deletions overrides that\n",
			count(s.Held, "page"))
	}
	if s.Blocked > 0 {
		fmt.Fprintf(w, "  note: %s answered 403 and were kept; %s\n", count(s.Blocked, "page"), storage.BlockRemedy)
	}
	for _, rule := range s.Unmatched {
		fmt.Fprintln(w, "  matched nothing:", printable(rule))
	}
}

// roughly rounds d to what a person cares to read.
func roughly(d time.Duration) time.Duration {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond)
	case d < time.Minute:
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}
