package visit

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/loginseq"
)

// These bound the memory for a site whose links differ on every page.
const (
	mostLabelledLinks = 1000
	mostJudgedLinks   = 1 << 14
)

const (
	reasonSignOut     = "a sign-out link"
	reasonAction      = "a link that may change the site, which a signed-in crawl does not follow: if it is only a page, use `rendex index add`"
	reasonAdminScreen = "a screen for administrators, which a signed-in crawl does not open"
)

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
	rules       *scope.Rules
	starts      []string

	mu sync.Mutex
	// labelled holds the URLs that only a link's label gave away as signing out.
	labelled map[string]bool
	// judged holds the results of reasonInSpelling, as a site's menus repeat their links on every page.
	judged map[string]string
}

func newAvoider(opts Options, rules *scope.Rules, starts []string, session *loginseq.Session) *avoider {
	credentials := opts.Login.URL != "" || len(opts.Login.Cookies) > 0 || len(opts.Fetch.Headers) > 0 ||
		opts.Fetch.Username+opts.Fetch.HTTPUsername+opts.Fetch.BearerToken != ""
	return &avoider{
		credentials: credentials, session: session, rules: rules, starts: starts,
		labelled: map[string]bool{}, judged: map[string]string{},
	}
}

func (a *avoider) isSignedIn() bool { return a.credentials || a.session.Memory().SignedIn }

// reasonAgainst says why url must not be requested, or returns "".
func (a *avoider) reasonAgainst(url string) string {
	if !a.isSignedIn() || slices.Contains(a.starts, url) {
		return ""
	}
	a.mu.Lock()
	labelled := a.labelled[url]
	reason, known := a.judged[url]
	a.mu.Unlock()
	if labelled {
		return reasonSignOut
	}
	if !known {
		reason = a.reasonInSpelling(url)
		a.mu.Lock()
		defer a.mu.Unlock()
		if len(a.judged) >= mostJudgedLinks {
			clear(a.judged)
		}
		a.judged[url] = reason
	}
	return reason
}

func (a *avoider) reasonInSpelling(url string) string {
	switch {
	case loginseq.IsSignOutURL(url):
		return reasonSignOut
	case isAction(url):
		return reasonAction
	case isAdminScreen(url) && !slices.ContainsFunc(a.starts, isAdminScreen):
		return reasonAdminScreen
	}
	return ""
}

// reasonAgainstJob is reasonAgainst for what the user did not ask for. A start URL's redirects are part of opening it.
func (a *avoider) reasonAgainstJob(job Job) string {
	if job.Chosen {
		return ""
	}
	if reason := a.reasonAgainst(job.URL); job.Kind != KindStart || reason == reasonSignOut {
		return reason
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
		a.labelled[a.rules.Identify(url)] = true
	}
}

// separate returns a job's result with the links that must not be followed moved from Links to Avoided. A redirect to
// such a URL loses its token and its content.
func (a *avoider) separate(job Job, result Result) Result {
	if !a.isSignedIn() {
		return result
	}
	result.Links = slices.DeleteFunc(result.Links, func(link string) bool {
		url := a.rules.Identify(link) // what would be requested
		reason := a.reasonAgainst(url)
		if reason != "" {
			result.Avoided = append(result.Avoided, Avoided{withoutTokenValues(url), reason})
		}
		return reason != ""
	})
	if result.Outcome == Redirected && a.reasonAgainstJob(Job{URL: a.rules.Identify(result.Location), Kind: job.Kind}) != "" {
		result.Location, result.Document = withoutTokenValues(result.Location), nil
	}
	return result
}

// browserGuard keeps Chrome from opening a URL that names a change, whether in a frame, by a script's redirect or ahead
// of a click. A token alone is let through, as frames with content have them too.
type browserGuard struct {
	*avoider
	next http.RoundTripper
}

func (g browserGuard) RoundTrip(req *http.Request) (*http.Response, error) {
	// Chrome marks navigations with the first header, and prefetches with the second.
	opens := req.Header.Get("Upgrade-Insecure-Requests")+req.Header.Get("Sec-Purpose") != ""
	if !opens || req.Method != http.MethodGet || !namesChange(req.URL.String()) || g.reasonAgainst(req.URL.String()) == "" {
		return g.next.RoundTrip(req)
	}
	// This status leaves a page where it is.
	return &http.Response{StatusCode: http.StatusNoContent, Header: http.Header{}, Body: http.NoBody, Request: req}, nil
}
