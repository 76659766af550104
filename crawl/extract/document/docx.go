package document

import (
	"cmp"
	"strconv"
	"strings"
)

// readWord writes the body first, so that a snippet does not begin with a running header.
func (a *archive) readWord(main *part) {
	styles := map[string]string{}
	for _, name := range main.targets("styles") {
		a.scanIndex(name, func(s *scanner) {
			for style := range s.find("style") {
				if tag := tagOfStyle(s, styles); tag != "" {
					styles[style.attr("styleId")] = tag
				}
			}
		})
	}
	a.readPart(main, styles)
	for _, kind := range []string{"footnotes", "endnotes", "comments", "header", "footer"} {
		for _, name := range main.targets(kind) {
			a.readPart(a.part(name), nil)
		}
	}
}

// tagOfStyle reads a style. The names of Word's own styles are in English in every language, unlike their ids.
func tagOfStyle(s *scanner, known map[string]string) string {
	var byName, byProperties, inherited string
	for e := range s.elements() {
		switch e.name {
		case "name":
			if byName = headingOfStyle(e.attr("val")); strings.EqualFold(e.attr("val"), "toc heading") {
				byName = "p"
			}
		case "basedOn":
			inherited = known[e.attr("val")]
		case "pPr":
			byProperties = tagOfProperties(s, nil)
		}
	}
	if byProperties == "li" && isHeading(inherited) {
		byProperties = "" // a numbered heading
	}
	return cmp.Or(byName, byProperties, inherited)
}

// headingOfStyle returns the tag for the name of one of Word's own heading styles, or "".
func headingOfStyle(name string) string {
	number, isHeading := strings.CutPrefix(strings.ToLower(name), "heading ")
	if level, _ := strconv.Atoi(number); isHeading && level > 0 || strings.EqualFold(name, "title") {
		return headingTag(level)
	}
	return ""
}
