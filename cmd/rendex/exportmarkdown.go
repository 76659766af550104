package main

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/storage"
)

func exportMarkdown(w io.Writer, all documents) error {
	for d, err := range all {
		if err != nil {
			return err
		}
		text, err := extract.Markdown(markupOf(d))
		if err != nil {
			return fmt.Errorf("%s: %w", d.URL, err)
		}
		if _, err := fmt.Fprintf(w, "%s\n\n---\n\n", printableText(text)); err != nil {
			return err
		}
	}
	return nil
}

// markupOf returns a document as HTML under its address and title, so that the converter escapes those too.
func markupOf(d storage.Document) string {
	var markup strings.Builder
	fmt.Fprintf(&markup, `<p>Source: <a href="%s">%[1]s</a></p>`, html.EscapeString(d.URL))
	if d.Title != "" && (len(d.Headings) == 0 || d.Headings[0].Text != d.Title) {
		fmt.Fprintf(&markup, "<h1>%s</h1>", html.EscapeString(d.Title))
	}
	if d.HTML != "" {
		return markup.String() + d.HTML
	}
	for line := range strings.Lines(d.Text) {
		fmt.Fprintf(&markup, "<p>%s</p>", html.EscapeString(line))
	}
	return markup.String()
}
