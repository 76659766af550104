package search

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/index"
)

// occurrence is a place where a clause stands: first in words, and then in bytes.
type occurrence struct {
	Range
	clause int
}

// results returns a page of them, in its order.
func (c *corpus) results(ctx context.Context, p *plan, page []candidate) ([]Result, error) {
	for _, cl := range p.wanted {
		cl.rewind()
	}
	results := make([]Result, len(page))
	var spans []span
	for _, d := range slices.SortedFunc(slices.Values(page), byDocument) {
		document, err := c.view.Document(ctx, d.id)
		if err != nil {
			return nil, err
		}
		result := describe(document, d.score)
		var found []occurrence
		for i, cl := range p.wanted {
			spans = cl.spans(spans, d.document)
			if len(spans) == 0 {
				result.Missing = append(result.Missing, cl.typed.of(p.text))
			}
			for _, s := range spans {
				found = append(found, occurrence{Range{s.start, s.end}, i})
			}
		}
		slices.SortFunc(found, func(a, b occurrence) int { return cmp.Or(a.Start-b.Start, a.clause-b.clause) })
		result.show(&document.Content, c.record(d.document), found, p.wanted)
		results[slices.Index(page, d)] = result
	}
	return results, nil
}

func describe(d storage.Document, score float32) Result {
	return Result{
		URL: d.URL, Link: cmp.Or(d.ClickURL, d.URL), Title: d.Title, Source: d.Source, Score: float64(score),
		Description: d.Description, Author: d.Author, Date: d.Date, Language: d.Language, FileType: d.FileType,
		Thumbnail: d.Thumbnail, Images: d.Images, Group: d.Group, Fields: d.Fields,
	}
}

// show gives the result the passage that shows the most of the query, and the link to its section. A document that does
// not match in its text shows its description, or else its beginning.
func (r *Result) show(content *storage.Content, record index.Record, found []occurrence, clauses []*clause) {
	r.TitleHighlights = highlights(inBytes(content.Title, 0, record.DescriptionStart, found), Range{End: len(content.Title)}, 0)
	text, outline := content.Text, outlineOf(content)
	matches := inBytes(text, record.TextStart, record.Length, found)
	if len(matches) == 0 && content.Description != "" {
		text, outline = content.Description, nil
		matches = inBytes(text, record.DescriptionStart, record.TextStart, found)
	}
	first := bestPassage(matches, clauses, outline)
	r.Snippet, r.Highlights = snippet(text, pastTitle(text, content.Title, first, matches), matches)
	if len(matches) == 0 {
		return
	}
	var anchor string
	// A URL that has a fragment is a sub-item or a route, and another would lead away from it.
	r.Section, anchor = outline.sectionAt(first.Start)
	if anchor != "" && content.ClickURL == "" && !strings.Contains(r.URL, "#") {
		r.Link += "#" + (&url.URL{Fragment: anchor}).EscapedFragment()
	}
}

// inBytes returns the occurrences in a text whose words have positions from first up to end, with offsets in bytes.
func inBytes(text string, first, end int, found []occurrence) []occurrence {
	var matches []occurrence
	for _, o := range found {
		if o.Start >= first && o.Start < end {
			matches = append(matches, o)
		}
	}
	// begun counts the matches whose start is in bytes, and open holds those of them whose end is not yet.
	type pending struct{ match, end int }
	var open []pending
	begun, position := 0, first
	for wordStart, wordEnd := range analyze.Words(text) {
		for ; begun < len(matches) && matches[begun].Start == position; begun++ {
			open = append(open, pending{begun, matches[begun].End})
			matches[begun].Start = wordStart
		}
		position++
		if len(open) > 0 {
			for _, p := range open {
				matches[p.match].End = wordEnd
			}
			open = slices.DeleteFunc(open, func(p pending) bool { return p.end <= position })
		} else if begun == len(matches) {
			break
		}
	}
	return matches[:begun]
}
