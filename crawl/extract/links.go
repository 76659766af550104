package extract

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/scope"
)

// link is an href as written. It is resolved after the walk, since a base element can follow it.
type link struct {
	href string
	// frame is the base URL of the frame that holds the link, if one does.
	frame string
}

// resolveLinks returns the distinct web URLs that links lead to.
func resolveLinks(links []link, pageBase *scope.Base, anchors bool) []string {
	var (
		urls        []string
		seen        = make(map[string]bool, len(links))
		frame, base = "", pageBase
	)
	for _, l := range links {
		if l.frame != frame {
			frame, base = l.frame, pageBase.Rebase(l.frame)
		}
		if url, err := base.WithAnchors(anchors).Resolve(l.href); err == nil && !seen[url] {
			seen[url] = true
			urls = append(urls, url)
		}
	}
	return urls
}

var baseSelector = cascadia.MustCompile(`base[href]`)

// BaseOf returns what the links of the page at url are resolved against.
func BaseOf(root *html.Node, url string) *scope.Base {
	href := ""
	if base := cascadia.Query(root, baseSelector); base != nil {
		href, _ = attr(base, "href")
	}
	return scope.NewBase(url).Rebase(href)
}

// mergeRouteAnchors keeps anchors of the form #/guide?id=intro from counting as pages. Only the page can tell them
// from a route such as #/item?id=7: an anchor leads to the page's own route and names one of its elements.
func (p *Page) mergeRouteAnchors(ids []string) {
	route, ownID := cutRouteID(p.URL)
	var elements map[string]bool
	fragments := map[string]string{}
	p.Links = slices.DeleteFunc(p.Links, func(link string) bool {
		linkRoute, id := cutRouteID(link)
		if id == "" || linkRoute != route {
			return false
		}
		if elements == nil {
			elements = make(map[string]bool, len(ids))
			for _, id := range ids {
				elements[id] = true
			}
		}
		if elements[id] {
			_, fragments[id], _ = strings.Cut(link, "#")
		}
		return elements[id]
	})

	merge := func(anchor *string) {
		fragment, linked := fragments[*anchor]
		if linked && *anchor == ownID {
			// Another page linked to this section, and could not know that it is one.
			p.URL = route
		}
		// A bare id in the fragment would replace the route.
		if linked || strings.Contains(p.URL, "#") {
			*anchor = fragment
		}
	}
	for i := range p.Document.Headings {
		merge(&p.Document.Headings[i].Anchor)
	}
	for i := range p.Document.Definitions {
		merge(&p.Document.Definitions[i].Anchor)
	}
}

// cutRouteID splits the id parameter off a normalised URL's route. Without one, it returns the URL and "".
func cutRouteID(link string) (route, id string) {
	document, fragment, _ := strings.Cut(link, "#")
	routePath, query, hasQuery := strings.Cut(fragment, "?")
	if !hasQuery {
		return link, ""
	}
	params := strings.Split(query, "&")
	i := slices.IndexFunc(params, func(param string) bool { return strings.HasPrefix(param, "id=") })
	if i < 0 {
		return link, ""
	}
	id, err := url.PathUnescape(params[i][len("id="):])
	if err != nil {
		return link, ""
	}
	if params = slices.Delete(params, i, i+1); len(params) > 0 {
		routePath += "?" + strings.Join(params, "&")
	}
	if route, err = scope.Normalize(document + "#" + routePath); err != nil {
		return link, ""
	}
	return route, id
}

// leadsUp tells, without resolving it, whether a link leads to a site's home page or to a folder above the page at url.
func leadsUp(url, href string) bool {
	if folder, file := path.Split(href); hasToken("index default home", strings.TrimSuffix(file, path.Ext(file))) {
		href = folder
	}
	href = strings.TrimRight(href, "./")
	return strings.Contains(url, href) || strings.Contains(href, "//") && strings.Count(href, "/") == 2
}

// staysOn tells, without resolving it, whether a link leads nowhere but to the page at url.
func staysOn(url, href string) bool {
	document, route, _ := strings.Cut(url, "#")
	target, fragment, _ := strings.Cut(href, "#")
	if strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!") {
		fragment, _, _ = strings.Cut(fragment, "?")
		route, _, _ = strings.Cut(route, "?")
		return fragment == route
	}
	rest, same := strings.CutSuffix(document, target)
	return same && (target == "" || rest == "" || strings.HasSuffix(rest, "/") || target[0] == '/' && strings.Count(rest, "/") == 2) ||
		strings.HasPrefix(href, "javascript:")
}
