package extract

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
	"github.com/rendex/rendex/crawl/extract/selector"
	"github.com/rendex/rendex/crawl/scope"
)

// Reader reads the pages and files of a source under its settings, which it has compiled. It is safe for concurrent use.
type Reader struct {
	opts             Options
	include, noIndex []*selector.Selector
	groups           []resultGroup
	configurations   []configuration
	// mappers are in an order in which each follows those whose values it uses.
	mappers []*mapper
}

// Input is what a Reader is told beside a tree.
type Input struct {
	// URL is normalised.
	URL string
	// Header is the response's, which may declare the language.
	Header http.Header
	// Sitemap is the metadata of the URL's entry in a sitemap.
	Sitemap map[string][]string
	// Redact, if set, is applied to each value before rules can cut or respell it.
	Redact func(string) string
	// Explain asks for [Page.Explanation].
	Explain bool
}

// NewReader compiles opts. The rules say how URLs are compared. A mistake in a nested setting is a [*SettingError].
func NewReader(opts Options, rules *scope.Rules) (r *Reader, err error) {
	r = &Reader{opts: opts}
	if r.include, err = compileEach("include_xpath", opts.IncludeXPath, selector.CompileXPath); err != nil {
		return nil, err
	}
	if r.noIndex, err = compileEach("no_index_xpath", opts.NoIndexXPath, selector.CompileXPath); err != nil {
		return nil, err
	}
	if r.opts.ScrapingMatch = strings.ToLower(cmp.Or(opts.ScrapingMatch, MatchAll)); r.opts.ScrapingMatch != MatchAll &&
		r.opts.ScrapingMatch != MatchFirst {
		return nil, underKey("scraping_match", fmt.Errorf("%.40q is unknown: use %s or %s", opts.ScrapingMatch, MatchAll, MatchFirst))
	}
	r.groups, err = compileEach("groups", opts.Groups, func(g Group) (resultGroup, error) { return compileGroup(g, rules) })
	if err != nil {
		return nil, err
	}
	r.configurations, err = compileEach("scraping", opts.Scraping, func(s Scraping) (configuration, error) {
		return compileConfiguration(s, opts.Groups, rules)
	})
	if err != nil {
		return nil, err
	}
	if r.mappers, err = compileFields(opts.Fields, r.configurations); err != nil {
		return nil, underKey("fields", err)
	}
	return r, nil
}

// HTML reads the tree of a page, and leaves it as it was. It fails if a selector or a pattern does on this page, since
// what was to be excluded might then be indexed.
func (r *Reader) HTML(root *html.Node, in Input) (Page, error) {
	s := newScrape(r, root, in)
	group := s.group()
	applied := s.configurationsFor(group)
	parts := make([]partPickers, len(applied))
	for i, c := range applied {
		parts[i] = c.partPickers
	}

	found := s.scrapeMetadata(root, parts)
	excluded := s.excluded(root, parts)
	page := r.opts.read(root, in.URL, view{excluded: excluded, clean: !r.opts.Reading.KeepNavigation})
	if outside := s.outsideContent(root, parts, excluded); outside != nil {
		page.Document.setContent(r.opts.read(root, in.URL, view{excluded: outside}).Document)
	}
	page.Document.Group = group
	page.addLanguage(in.Header)

	found.addPage(&page.Document, in.Sitemap)
	s.mapFields(&page.Document, found, nil)
	s.addItems(&page, found, applied, excluded)
	return s.finish(page, found)
}

// File reads the tree that was made of a file, with no cleaning, scraping or XPath. What known has of the built-in
// fields and Metadata comes from the file's properties, and beats the tree's. The tree is nil for a file without content.
func (r *Reader) File(root *html.Node, known Document, in Input) (Page, error) {
	s := newScrape(r, nil, in)
	page := Page{URL: in.URL}
	if root != nil {
		page = r.opts.read(root, in.URL, view{})
	}
	page.addLanguage(in.Header)
	d := &page.Document
	d.Title, d.Description = cmp.Or(plain.OneLine(known.Title), d.Title), cmp.Or(plain.OneLine(known.Description), d.Description)
	d.Author, d.Date, d.Language = cmp.Or(plain.OneLine(known.Author), d.Author), cmp.Or(known.Date, d.Date), cmp.Or(declaredLanguage(known.Language), d.Language)
	d.FileType, d.Thumbnail = known.FileType, cmp.Or(known.Thumbnail, d.Thumbnail)
	if d.Group = s.group(); known.Metadata != nil {
		d.Metadata = known.Metadata
	}

	found := &sourcedValues{scrape: s}
	found.addPage(d, in.Sitemap)
	s.mapFields(d, found, nil)
	return s.finish(page, found)
}

// XPathRule returns in words the XPath rule that keeps a page out of the index, or "".
func (r *Reader) XPathRule(root *html.Node) (string, error) {
	s := &scrape{root: root}
	if len(r.include) > 0 {
		if s.firstThatHolds(r.include) != nil || s.err != nil {
			return "", s.err
		}
		return "no include_xpath matches", nil
	}
	if found := s.firstThatHolds(r.noIndex); found != nil {
		return "no_index_xpath " + found.String(), nil
	}
	return "", s.err
}

func (d *Document) setContent(from Document) {
	d.Text, d.HTML, d.Headings, d.Definitions, d.Citations = from.Text, from.HTML, from.Headings, from.Definitions, from.Citations
	d.Omitted = from.Omitted
}
