// Package visit turns one Job into one Result: it fetches the URL and reads what it holds. It knows nothing of the
// queue or the database, so it can run in any process.
package visit

import (
	"cmp"
	"context"
	"net/http"

	"golang.org/x/net/html"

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
	client       *fetch.Client
	pool         *render.Pool
	session      *loginseq.Session
	login        *loginseq.Login
	signOuts     *signOuts
	secrets      secrets
	sitemaps     sitemap.Options
	robots       robots.Options
}

// New returns a Visitor for the source with the given normalised start URLs. Chrome is not started until a page needs
// it. The caller must Close the Visitor.
func New(opts Options, startURLs []string, with ...fetch.Dependency) (*Visitor, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	v := &Visitor{mode: opts.mode(), session: loginseq.NewSession(), secrets: newSecrets(opts)}
	v.sitemaps, v.robots = opts.Sitemap, opts.Robots
	// Validate has checked these.
	v.frameOrigins, _ = originRoots("frame_origins", opts.FrameOrigins)
	loginOpts, _ := opts.login()
	v.signOuts = newSignOuts(opts, startURLs, v.session)

	// The HTTP client and the browser are one visitor, so they describe themselves alike.
	opts.Browser.UserAgent, opts.Fetch.Language = opts.Fetch.UserAgent, opts.Browser.Locale
	var err error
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
	if v.pool, err = render.NewPool(opts.Browser, v.login.Transport(), v.session); err != nil {
		return nil, err
	}
	return v, nil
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
	v.client.Close()
}

// Visit does one job. Whatever goes wrong with the URL is told by the Result; an error means that the run must end.
func (v *Visitor) Visit(ctx context.Context, job Job) (Result, error) {
	if job.Kind == KindRobots {
		return v.visitRobots(ctx, job.URL)
	}
	return v.visitSignedIn(ctx, &visit{Job: job})
}

// visit is a job under way.
type visit struct {
	Job
	response *fetch.Response
	// tree is the page's document, and rendered is set if Chrome made it.
	tree     *html.Node
	rendered *render.Page
	// inspection is set if the visit is made to be looked at.
	inspection *inspection
}

// try makes one attempt at a job.
func (v *Visitor) try(ctx context.Context, job *visit) (result Result, err error) {
	job.tree, job.rendered = nil, nil
	endTurn := v.login.Turn(ctx, job.URL)
	job.response, err = v.client.Get(ctx, job.URL, func(resp *fetch.Response) bool {
		// Sitemaps are served under every type, so only their content tells.
		return succeeded(resp) && (job.Kind != KindPage || resp.MediaType() == "" || formatOf(resp) != formatOther)
	})
	endTurn()
	if err != nil {
		return unanswered(ctx, err)
	}
	result, err = v.read(ctx, job)
	result.Status = cmp.Or(result.Status, job.response.Status)
	return result, cmp.Or(ctx.Err(), err)
}

func (v *Visitor) read(ctx context.Context, job *visit) (Result, error) {
	resp := job.response
	switch {
	case isRedirect(resp):
		return redirect(job.URL, resp), nil
	case !succeeded(resp):
		result := refusal(resp)
		if resp.Status == http.StatusUnauthorized && !v.login.IsSet() {
			result.Reason = cmp.Or(v.client.ExplainChallenge(job.URL, resp.Header), result.Reason)
		}
		return result, nil
	}
	if job.Kind != KindPage {
		if result, err := v.readSitemap(ctx, job); result.Sitemap || job.Kind != KindStart {
			return result, err
		}
	}
	return v.readPage(ctx, job)
}
