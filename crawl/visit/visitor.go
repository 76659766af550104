// Package visit turns one Job into one Result: it fetches the URL and reads what it holds. It knows nothing of the
// queue or the database, so it can run in any process.
package visit

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/extract/document"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/robots"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/render"
)

// plainConcurrency is enough to keep the cores busy on pages that need no browser.
const plainConcurrency = 16

// Visitor visits the URLs of one source. It is safe for concurrent use.
type Visitor struct {
	mode         RenderMode
	frameOrigins scope.Site
	rules        *scope.Rules
	page         extract.Options
	reader       *extract.Reader
	fileOptions  document.Options
	files        *document.Reader
	client       *fetch.Client
	pool         *render.Pool
	session      *loginseq.Session
	login        *loginseq.Login
	avoider      *avoider
	secrets      secrets
	sitemaps     sitemap.Options
	robots       robots.Options
	deferrals    *deferrals
	// parsing counts the bytes of the pages that are being parsed and read.
	parsing *semaphore.Weighted
}

// New returns a Visitor for the source with the given normalised start URLs. Chrome is not started until a page needs
// it. The caller must Close the Visitor.
func New(opts Options, startURLs []string, with ...fetch.Dependency) (*Visitor, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	v := &Visitor{mode: opts.mode(), session: loginseq.NewSession(), secrets: newSecrets(opts), deferrals: new(deferrals)}
	v.sitemaps, v.robots, v.parsing = opts.Sitemap, opts.Robots, semaphore.NewWeighted(maxParsing)
	// Validate has checked these.
	v.frameOrigins, _ = originRoots("frame_origins", opts.FrameOrigins)
	v.rules, _ = scope.NewRules(opts.Scope)
	v.page = opts.Page
	v.page.KeepAnchors = v.rules.KeepsAnchors()
	v.page.RobotsNames = append(slices.Clone(v.page.RobotsNames), v.robots.Agent)
	v.reader, _ = extract.NewReader(v.page, v.rules)
	loginOpts, _ := opts.login()
	v.avoider = newAvoider(opts, v.rules, startURLs, v.session)

	// The HTTP client and the browser are one visitor, so they describe themselves alike.
	opts.Browser.UserAgent, opts.Fetch.Language = opts.Fetch.UserAgent, opts.Browser.Locale
	var err error
	v.fileOptions = opts.Files
	if v.files, err = document.NewReader(opts.Files); err != nil {
		return nil, err
	}
	if v.client, err = fetch.New(opts.Fetch, startURLs, append(with, fetch.WithJar(v.session))...); err != nil {
		return nil, err
	}
	site := loginseq.Site{Starts: startURLs, Trusts: v.client.Trusts, Transport: v.client.Transport()}
	if v.mode != RenderNever {
		site.Browser = &opts.Browser
	}
	if v.login, err = loginseq.New(loginOpts, site, v.session); err != nil {
		return nil, err
	}
	if v.pool, err = v.newPool(opts); err != nil {
		return nil, err
	}
	return v, nil
}

func (v *Visitor) newPool(opts Options) (*render.Pool, error) {
	var state render.State
	if !opts.Fetch.RefuseCookies {
		state = v.session
	}
	opts.Browser.UserAgent = opts.Fetch.UserAgent
	return render.NewPool(opts.Browser, browserGuard{v.avoider, v.login.Transport()}, state)
}

// WithBrowser calls use with a Visitor that renders as opts say, in a Chrome of its own. All else is shared with v, and
// so is the login, which a second one might end.
func (v *Visitor) WithBrowser(opts Options, use func(*Visitor) error) (err error) {
	other := *v
	other.mode = opts.mode()
	if other.pool, err = v.newPool(opts); err != nil {
		return err
	}
	defer other.pool.Close()
	return use(&other)
}

// Concurrency returns how many visits are worth running at once. Those that have no tab yet fetch their page meanwhile.
func (v *Visitor) Concurrency() int { return max(plainConcurrency, v.pool.Size()*3/2) }

// Session returns the source's cookies and web storage.
func (v *Visitor) Session() *loginseq.Session { return v.session }

// Logins returns how often the Visitor has signed in.
func (v *Visitor) Logins() int { return v.login.Logins() }

// SignIn makes a new login, and returns the URL that it ended at.
func (v *Visitor) SignIn(ctx context.Context, opts loginseq.SignInOptions) (string, error) {
	return v.login.SignIn(ctx, opts)
}

// Close releases the Visitor's resources. No visit may be running.
func (v *Visitor) Close() {
	v.pool.Close()
	v.files.Close()
	v.client.Close()
}

// Visit does one job. Whatever goes wrong with the URL is told by the Result; an error means that the run must end.
func (v *Visitor) Visit(ctx context.Context, job Job) (Result, error) {
	return v.VisitBy(ctx, job, v.Attempt)
}
