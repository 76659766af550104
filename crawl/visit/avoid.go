package visit

import (
	"slices"
	"strings"
	"sync"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/loginseq"
)

// mostLabelledLinks bounds the memory for a site whose sign-out link differs on every page.
const mostLabelledLinks = 1000

// Avoided is a link that a signed-in crawl does not follow.
type Avoided struct {
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

// avoider keeps a crawl from the URLs that would end its login, or change the site in its user's name. A crawl that has
// no login follows them all, as a manual may well have a page called Logout.
type avoider struct {
	credentials bool
	session     *loginseq.Session
	starts      []string

	mu sync.Mutex
	// labelled holds the URLs that only a link's label gave away as signing out.
	labelled map[string]bool
}

func newAvoider(opts Options, starts []string, session *loginseq.Session) *avoider {
	credentials := opts.Login.URL != "" || len(opts.Login.Cookies) > 0 || len(opts.Fetch.Headers) > 0 ||
		opts.Fetch.Username+opts.Fetch.HTTPUsername+opts.Fetch.BearerToken != ""
	return &avoider{credentials: credentials, session: session, starts: starts, labelled: map[string]bool{}}
}

func (a *avoider) isSignedIn() bool { return a.credentials || a.session.Memory().SignedIn }

// reasonAgainst says why url must not be requested, or returns "".
func (a *avoider) reasonAgainst(url string) string {
	if !a.isSignedIn() || slices.Contains(a.starts, url) {
		return ""
	}
	a.mu.Lock()
	labelled := a.labelled[url]
	a.mu.Unlock()
	switch {
	case labelled || loginseq.IsSignOutURL(url):
		return "a sign-out link"
	case isAction(url):
		return "a link that may change the site, which a signed-in crawl does not follow"
	case isAdminScreen(url) && !slices.ContainsFunc(a.starts, isAdminScreen):
		return "a screen for administrators, which a signed-in crawl does not open"
	}
	return ""
}

// signOutsIn returns the links of a page whose label says that they end the login.
func (a *avoider) signOutsIn(job *visit, result Result) (urls []string) {
	if !a.isSignedIn() || job.tree == nil {
		return nil
	}
	page := job.URL
	if job.rendered != nil && result.Location != "" {
		page = result.Location
	}
	for _, href := range loginseq.SignOutLinks(job.tree) {
		// A link that a script handles may point anywhere, and mostly at its own page or the home page.
		url, err := extract.BaseOf(job.tree, page).Resolve(href)
		if err != nil || url == page || url == scope.Origin(url)+"/" || strings.HasPrefix(href, "#") && !strings.Contains(url, "#") {
			continue
		}
		urls = append(urls, url)
	}
	return urls
}

// learn remembers the links whose label says that they end the login.
func (a *avoider) learn(signOuts []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, url := range signOuts {
		if len(a.labelled) == mostLabelledLinks {
			clear(a.labelled)
		}
		a.labelled[url] = true
	}
}

// separate returns a result with the links that must not be followed moved from Links to Avoided.
func (a *avoider) separate(result Result) Result {
	if !a.isSignedIn() {
		return result
	}
	result.Links = slices.DeleteFunc(result.Links, func(link string) bool {
		reason := a.reasonAgainst(link)
		if reason != "" {
			result.Avoided = append(result.Avoided, Avoided{withoutTokenValues(link), reason})
		}
		return reason != ""
	})
	return result
}
