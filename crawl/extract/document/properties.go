package document

import (
	"regexp"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl/dates"
	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

// maxProperty is the length of the longest property, in bytes.
const maxProperty = 2000

// Properties are what a file says of itself. Any may be empty.
type Properties struct {
	// Title is the file's own, unless that is a program's placeholder, or else the heading that the file begins with.
	Title                                  string
	Author, Subject, Keywords, Description string
	Language                               string
	// Application is the program that made the file.
	Application       string
	Created, Modified time.Time
	// Pages counts a PDF's pages or a presentation's slides.
	Pages int
}

func (p *Properties) tidy() {
	p.Title = realTitle(p.Title)
	for _, text := range []*string{&p.Title, &p.Author, &p.Subject, &p.Keywords, &p.Description, &p.Language, &p.Application} {
		*text = strings.Clone(plain.OneLine(plain.Clip(*text, maxProperty)))
	}
	for _, date := range []*time.Time{&p.Created, &p.Modified} {
		// Programs write the first day of their calendar for no date.
		if *date = date.UTC(); date.Unix() < 24*60*60 || date.Year() > 9999 {
			*date = time.Time{}
		}
	}
}

// placeholderTitle matches the names of new files and slides in the commoner languages, and the name of a source file.
var placeholderTitle = regexp.MustCompile(`(?i)^[(<]?(?:` +
	`(?:untitled|anonymous|no title|unknown)(?: (?:document|presentation|spreadsheet))?|unbenannt|sans (?:titre|nom)|sin título|` +
	`senza titolo|sem título|naamloos|без имени|無題|无标题|about:blank|title|(?:word )?do[ck]umento?|pr[eéä]sentation|` +
	`(?:slide|folie|diapositiv[ae]|слайд|スライド|幻灯片)|(?:book|mappe|classeur|layout) ?\d|no slide title|` +
	`(?:pr[eé]senta\pL+|apresentação|презентация)(?: (?:de|do|standard di))? powerpoint|` +
	`powerpoint[ -](?:pr[eä]senta\pL+|プレゼンテーション|演示文稿|프레젠테이션)|microsoft (?:word|powerpoint|excel) - .*|` +
	`.*\S\.(?:doc[xm]?|xls[xm]?|ppt[xm]?|od[tsp]|rtf|pdf|indd|dvi|tex|qx[dp]|cdr|psd)` +
	`)[)>]?[ -]?\d{0,2}$`)

// realTitle returns "" for a title that a program made up.
func realTitle(title string) string {
	if title = plain.OneLine(plain.Clip(title, maxProperty)); placeholderTitle.MatchString(title) {
		return ""
	}
	return title
}

// set takes a property by the local name of its element in an office file, or by its name in a meta tag.
func (p *Properties) set(name, value string) {
	switch strings.ToLower(name) {
	case "title":
		p.Title = value
	case "author", "initial-creator":
		p.Author = value
	case "creator":
		// In OpenDocument this is whoever saved the file last.
		if p.Author == "" {
			p.Author = value
		}
	case "subject":
		p.Subject = value
	case "keywords", "keyword", "tags":
		p.Keywords = plain.Clip(strings.TrimPrefix(p.Keywords+", "+value, ", "), maxProperty)
	case "description":
		p.Description = value
	case "language", "lang":
		p.Language = value
	case "application", "generator":
		p.Application = value
	case "created", "creation-date":
		p.Created = readDate(value)
	case "modified", "date", "lastmod":
		p.Modified = readDate(value)
	}
}

// readDate returns the zero time for what is no date. One that has no zone is in UTC.
func readDate(text string) time.Time {
	date, _ := dates.Reader{}.Read(text)
	return date
}
