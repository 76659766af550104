package render

import (
	"fmt"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/antchfx/xpath"
)

// Selector names an element in any frame or shadow root of a page. It is one of:
//
//	#user, input[type=email]    CSS
//	xpath=//form[2]//input      XPath; one that starts with / or ( needs no prefix
//	label=Password              the field or button with that label, placeholder or accessible name
//	text=Sign in                the innermost element that shows that text
//
// Labels and texts match in any letter case, and whole ones are preferred to parts. Several selectors joined by " >>> "
// each look inside the match of the one before.
type Selector string

// selectorPart is a step of a Selector, as agent/controls.js takes it.
type selectorPart struct {
	Kind  string `json:"kind"`
	Query string `json:"query"`
}

func (s Selector) parts() []selectorPart {
	var parts []selectorPart
	for text := range strings.SplitSeq(string(s), ">>>") {
		part := selectorPart{Kind: "css", Query: strings.TrimSpace(text)}
		switch kind, query, _ := strings.Cut(part.Query, "="); {
		case kind == "css", kind == "xpath", kind == "label", kind == "text":
			part = selectorPart{Kind: kind, Query: strings.TrimSpace(query)}
		case strings.HasPrefix(part.Query, "/"), strings.HasPrefix(part.Query, "("):
			part.Kind = "xpath"
		}
		parts = append(parts, part)
	}
	return parts
}

// Validate reports a mistake in the selector's syntax.
func (s Selector) Validate() error {
	for _, part := range s.parts() {
		var err error
		switch {
		case part.Query == "":
			return fmt.Errorf("the selector %q is empty or has an empty part", s)
		case part.Kind == "css":
			_, err = cascadia.ParseGroup(part.Query)
		case part.Kind == "xpath":
			_, err = xpath.Compile(part.Query)
		}
		if err != nil {
			return fmt.Errorf("%q is not a valid selector: %w", s, err)
		}
	}
	return nil
}
