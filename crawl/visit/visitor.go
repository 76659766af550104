// Package visit turns one Job into one Result: it fetches the URL and reads what it holds. It knows nothing of the
// queue or the database, so it can run in any process.
package visit

import (
	"context"
	"fmt"
	"net/http/cookiejar"

	"golang.org/x/net/publicsuffix"

	"github.com/rendex/rendex/crawl/fetch"
)

// concurrency is enough to keep the cores busy while other visits wait for the network.
const concurrency = 16

// Options are the settings of a Visitor.
type Options struct {
	Fetch fetch.Options `mapstructure:"fetch" json:"fetch"`
}

// DefaultOptions returns the settings that apply when the user gives none.
func DefaultOptions() Options {
	return Options{Fetch: fetch.DefaultOptions()}
}

// Validate reports the first unusable setting.
func (o Options) Validate() error {
	return o.Fetch.Validate()
}

// Visitor visits the URLs of one source. It is safe for concurrent use.
type Visitor struct {
	client *fetch.Client
}

// New returns a Visitor for the source with the given normalised start URLs. The caller must Close it.
func New(opts Options, startURLs []string) (*Visitor, error) {
	jar, err := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List})
	if err != nil {
		return nil, fmt.Errorf("create the cookie jar: %w", err)
	}
	client, err := fetch.New(opts.Fetch, startURLs, fetch.WithJar(jar))
	if err != nil {
		return nil, err
	}
	return &Visitor{client: client}, nil
}

// Concurrency returns how many visits are worth running at once.
func (v *Visitor) Concurrency() int { return concurrency }

// Close releases the Visitor's resources. No visit may be running.
func (v *Visitor) Close() { v.client.Close() }

// Visit does one job. Whatever goes wrong with the URL is told by the Result; an error means that the run must end.
func (v *Visitor) Visit(ctx context.Context, job Job) (Result, error) {
	var result Result
	if job.Kind == KindRobots {
		result = v.visitRobots(ctx, job.URL)
	} else {
		result = v.visit(ctx, job)
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	return result, nil
}

func (v *Visitor) visit(ctx context.Context, job Job) Result {
	resp, err := v.client.Get(ctx, job.URL, func(resp *fetch.Response) bool {
		// Sitemaps are served under every type, so only their content tells.
		return succeeded(resp) && (job.Kind != KindPage || resp.MediaType() == "" || formatOf(resp) != formatOther)
	})
	if err != nil {
		return unanswered(err)
	}
	result := read(job, resp)
	result.Status = resp.Status
	return result
}

func read(job Job, resp *fetch.Response) Result {
	switch {
	case isRedirect(resp):
		return redirect(job.URL, resp)
	case !succeeded(resp):
		return refusal(resp)
	}
	if job.Kind != KindPage {
		if result := readSitemap(job.URL, resp); result.Sitemap || job.Kind == KindSitemap {
			return result
		}
	}
	return readPage(job, resp)
}
