// Package visit turns one Job into one Result: it fetches the URL and reads what it holds. It knows nothing of the
// queue or the database, so it can run in any process.
package visit

import (
	"cmp"
	"context"

	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/scope"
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
}

// New returns a Visitor for the source with the given normalised start URLs. Chrome is not started until a page needs
// it. The caller must Close the Visitor.
func New(opts Options, startURLs []string, with ...fetch.Dependency) (*Visitor, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	frameOrigins, err := originRoots("frame_origins", opts.FrameOrigins)
	if err != nil {
		return nil, err
	}
	// The HTTP client and the browser are one visitor, so they describe themselves alike.
	opts.Browser.UserAgent, opts.Fetch.Language = opts.Fetch.UserAgent, opts.Browser.Locale
	session := loginseq.NewSession()
	client, err := fetch.New(opts.Fetch, startURLs, append(with, fetch.WithJar(session))...)
	if err != nil {
		return nil, err
	}
	pool, err := render.NewPool(opts.Browser, session.Transport(client.Transport()), session)
	if err != nil {
		return nil, err
	}
	return &Visitor{mode: opts.mode(), frameOrigins: frameOrigins, client: client, pool: pool, session: session}, nil
}

// Concurrency returns how many visits are worth running at once. Those that have no tab yet fetch their page meanwhile.
func (v *Visitor) Concurrency() int { return max(plainConcurrency, v.pool.Size()*3/2) }

// Session returns the source's cookies and web storage.
func (v *Visitor) Session() *loginseq.Session { return v.session }

// Logins returns how often the Visitor has signed in.
func (v *Visitor) Logins() int { return 0 }

// Close releases the Visitor's resources. No visit may be running.
func (v *Visitor) Close() {
	v.pool.Close()
	v.client.Close()
}

// Visit does one job. Whatever goes wrong with the URL is told by the Result; an error means that the run must end.
func (v *Visitor) Visit(ctx context.Context, job Job) (Result, error) {
	if job.Kind == KindRobots {
		return v.visitRobots(ctx, job.URL), ctx.Err()
	}
	return v.visit(ctx, &visit{Job: job})
}

// visit is a job under way.
type visit struct {
	Job
	response *fetch.Response
	// inspection is set if the visit is made to be looked at.
	inspection *inspection
}

func (v *Visitor) visit(ctx context.Context, job *visit) (result Result, err error) {
	job.response, err = v.client.Get(ctx, job.URL, func(resp *fetch.Response) bool {
		// Sitemaps are served under every type, so only their content tells.
		return succeeded(resp) && (job.Kind != KindPage || resp.MediaType() == "" || formatOf(resp) != formatOther)
	})
	if err != nil {
		return unanswered(err), ctx.Err()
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
		return refusal(resp), nil
	}
	if job.Kind != KindPage {
		if result := readSitemap(job.URL, resp); result.Sitemap || job.Kind == KindSitemap {
			return result, nil
		}
	}
	return v.readPage(ctx, job)
}
