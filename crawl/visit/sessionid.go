package visit

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A cookie's value is looked for in URLs from shortestSessionID bytes, under a name of at least shortestSessionName.
const (
	shortestSessionID   = 16
	shortestSessionName = 3
)

// A session's cookie is told by its name or its value from one that remembers a choice, such as the current project.
// Links repeat that too, and need it.
var (
	sessionName    = regexp.MustCompile(`(?i)sess|(?:sid|token)$`)
	generatedValue = regexp.MustCompile(`^[[:alnum:]]*(?:[[:alpha:]]\d|\d[[:alpha:]])[[:alnum:]]*$`)
)

// sessionIDs are the cookies that a server may repeat in a page's URLs, as Java and PHP do for a visitor who may refuse
// cookies. Such a URL would be new in every session, and would let whoever finds it in the index take the session over.
type sessionIDs []*http.Cookie

// idsSetBy returns the cookies of a job's response that may be session ids.
func idsSetBy(job *visit) sessionIDs {
	return possibleIDs(job, (&http.Response{Header: job.response.Header}).Cookies())
}

// idsOf adds those that the session holds for the job's page.
func (v *Visitor) idsOf(job *visit) sessionIDs {
	ids := idsSetBy(job)
	if page, err := url.Parse(job.address()); err == nil {
		sent := http.Request{Header: http.Header{"Cookie": {v.session.CookieHeader(page)}}}
		ids = append(ids, possibleIDs(job, sent.Cookies())...)
	}
	return ids
}

// possibleIDs leaves out a value that the page's own URL has: the cookie then only remembers the page.
func possibleIDs(job *visit, cookies []*http.Cookie) sessionIDs {
	return slices.DeleteFunc(cookies, func(c *http.Cookie) bool {
		return len(c.Value) < shortestSessionID || strings.Contains(job.URL, c.Value) ||
			!sessionName.MatchString(c.Name) && !generatedValue.MatchString(c.Value)
	})
}

// dropFrom returns a link without the parameters that have a cookie's value, and its name or the end of that.
func (ids sessionIDs) dropFrom(link string) string {
	for _, id := range ids {
		before, after, found := strings.Cut(link, id.Value)
		before, isValue := strings.CutSuffix(before, "=")
		if !found || !isValue || after != "" && !strings.ContainsAny(after[:1], "&;?#/") {
			continue
		}
		mark := strings.LastIndexAny(before, "?&;")
		name := strings.ToLower(before[mark+1:])
		if mark < 0 || len(name) < shortestSessionName || !strings.HasSuffix(strings.ToLower(id.Name), name) {
			continue
		}
		if link = before[:mark] + after; before[mark] == '?' && strings.HasPrefix(after, "&") {
			link = before[:mark+1] + after[1:]
		}
	}
	return link
}

// dropFromTree applies dropFrom to every attribute, and so to all the links, images and metadata that are read from it.
func (ids sessionIDs) dropFromTree(tree *html.Node) {
	if len(ids) == 0 || tree == nil {
		return
	}
	for n := range tree.Descendants() {
		for i, attribute := range n.Attr {
			n.Attr[i].Val = ids.dropFrom(attribute.Val)
		}
	}
}
