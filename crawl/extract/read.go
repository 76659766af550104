package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
	"github.com/rendex/rendex/crawl/scope"
)

// ReadOptions say what is taken from every page.
type ReadOptions struct {
	// KeepNavigation turns off the cleaning that leaves out a site's menus, headers, footers and banners.
	KeepNavigation bool `mapstructure:"keep_navigation" json:"keep_navigation,omitempty"`
	// IgnoreMetaTags and IgnoreJSONLD leave these out of [Document.Metadata].
	IgnoreMetaTags bool `mapstructure:"ignore_meta_tags" json:"ignore_meta_tags,omitempty"`
	IgnoreJSONLD   bool `mapstructure:"ignore_json_ld" json:"ignore_json_ld,omitempty"`
}

// view is how much of a tree is content.
type view struct {
	// excluded are elements and text nodes that give no content or metadata. Their links and directives still count.
	excluded map[*html.Node]bool
	// clean also leaves out what belongs to the site rather than the page.
	clean bool
	// base is what the page's links are resolved against. It is needed for a subtree, which lacks the base element.
	base *scope.Base
}

// read returns what a tree or a subtree of the page at a normalised URL tells, and leaves it as it was. Of the Document
// it fills the content, the built-in fields other than ClickURL, and Metadata from meta tags and JSON-LD.
func (o Options) read(root *html.Node, url string, v view) Page {
	s := survey{url: url, view: v, takeNoFollow: o.IgnoreRelNoFollow}
	siteParts := s.siteParts(s.node(root, setting{}))
	base := v.base
	if base == nil {
		base = scope.NewBase(url).Rebase(s.baseHref())
	}

	w := s.readContent(root, base, siteParts)
	if len(siteParts) > 0 && w.text.Len() == 0 {
		w = s.readContent(root, base, nil)
	}
	page := Page{
		URL:   url,
		Links: resolveLinks(s.links, base, o.KeepAnchors),
		Document: Document{
			Text: w.text.String(), HTML: string(w.markup.buf), Omitted: w.omitted.String(),
			Headings: w.headings, Definitions: w.definitions, Citations: w.citations,
		},
	}
	o.readDirectives(&page, s.head, base)

	d := &page.Document
	said := o.readHead(d, s.head)
	d.describe(said, w, base)
	d.Language = cmp.Or(declaredLanguage(s.language),
		declaredLanguage(said.under("content-language", "dc.language", "dcterms.language", "og:locale", "jsonld.inLanguage")...))
	if d.Language == "" {
		d.Language = detectLanguage(d.Text)
		page.guessedLanguage = d.Language != ""
	}

	page.mergeRouteAnchors(s.ids)
	page.Links = slices.DeleteFunc(page.Links, func(link string) bool { return link == page.URL })
	return page
}

func (s *survey) readContent(root *html.Node, base *scope.Base, siteParts []*html.Node) *walker {
	w := &walker{url: s.url, root: root, excluded: s.view.excluded, siteParts: siteParts, hasTitle: s.title.index > 0, cited: map[Citation]bool{}}
	// Sized from the survey, the buffers seldom have to grow.
	w.text, w.markup.buf = plain.NewBuilder(s.text+s.elements), make([]byte, 0, s.text+12*s.elements+64*len(s.links))
	w.walk(root, place{base: base})
	return w
}

func (s *survey) baseHref() string {
	for _, n := range s.head {
		if href, ok := attr(n.Node, "href"); ok && n.Data == "base" {
			return href
		}
	}
	return ""
}

// readDirectives finds what the page asks of crawlers.
func (o Options) readDirectives(page *Page, head []headElement, base *scope.Base) {
	base = base.WithAnchors(o.KeepAnchors)
	refreshed := false
	for _, n := range head {
		value := func(key string) string {
			value, _ := attr(n.Node, key)
			return strings.TrimSpace(value)
		}
		switch n.Data {
		case "meta":
			if name := value("name"); strings.EqualFold(name, anyRobot) || o.isOwnName(name) {
				page.RobotsTags = append(page.RobotsTags, name+":"+value("content"))
			}
			if !refreshed && strings.EqualFold(value("http-equiv"), "refresh") {
				page.Refresh, refreshed = parseRefresh(plain.OneLine(value("content")), base), true
			}
		case "link":
			if href, ok := attr(n.Node, "href"); ok && hasToken(value("rel"), "canonical") {
				if target, err := base.Resolve(href); err == nil {
					page.Canonicals = append(page.Canonicals, target)
				}
			}
		}
	}
}

// readHead sets a document's title and metadata, and returns the statements that its other built-in fields rest on.
func (o Options) readHead(d *Document, head []headElement) *statements {
	var (
		said     statements
		metadata = statements{withoutTokens: true}
		linked   linkedData
	)
	for _, n := range head {
		switch {
		case n.excluded && n.Data != "script": // whoever excludes scripts or a footer means their text, and not the JSON-LD
		case n.Data == "title" && d.Title == "":
			d.Title = plain.OneLine(rawText(n.Node))
		case n.Data == "meta":
			said.addMetaTag(n.Node)
			if !o.Reading.IgnoreMetaTags {
				metadata.addMetaTag(n.Node)
			}
		case n.Data == "script" && !o.Reading.IgnoreJSONLD:
			linked.addBlock(rawText(n.Node))
		}
	}
	linked.flattenInto(&said, linked.aboutPage())
	linked.flattenInto(&metadata, linked.things)
	d.Metadata = metadata.values
	return &said
}
