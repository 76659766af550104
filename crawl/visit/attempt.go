package visit

import (
	"cmp"
	"context"
	"net/http"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/render"
)

// maxRespellings is the longest chain of redirects within one page that is followed.
const maxRespellings = 5

// visit is a job under way.
type visit struct {
	Job
	// respelled is set if the server has redirected to another spelling of the job's URL.
	respelled string
	response  *fetch.Response
	// unread is set if the response is a file that was judged by its header alone. tooLarge is the reason if it has only
	// the start of a file that is wanted.
	unread   bool
	tooLarge string
	// tree is the page's document, and rendered is set if Chrome made it.
	tree     *html.Node
	rendered *render.Page
	// mayGuess is [render.Request.MayGuess].
	mayGuess bool
	// inspection is set if the visit is made to be looked at.
	inspection *inspection
}

// address returns the URL that is requested, and that the page's links start from.
func (job *visit) address() string { return cmp.Or(job.respelled, job.URL) }

// Attempt is one try at a job, before the login has had its say. Like Job, it is plain data, but it may hold secrets.
type Attempt struct {
	Result  Result           `json:"result"`
	Verdict loginseq.Verdict `json:"verdict"`
	// SignOuts are the page's links whose label says that they end the login.
	SignOuts []string `json:"sign_outs,omitempty"`
}

// Attempter makes an attempt as [Visitor.Attempt] does. An error ends the run.
type Attempter func(ctx context.Context, job Job) (Attempt, error)

// Attempt tries a job once, with the session as it is. It never signs in.
func (v *Visitor) Attempt(ctx context.Context, job Job) (Attempt, error) {
	if kept, right := v.redeem(ctx, job); right {
		return kept, nil
	}
	// A login judges each answer as it comes.
	own := &visit{Job: job, mayGuess: job.MayDefer && !v.login.IsSet() && v.deferrals.hasRoom()}
	made, err := v.attempt(ctx, own)
	if err == nil && own.rendered != nil && own.rendered.Guess != nil {
		return v.deferrals.keep(job.URL, made, own.rendered.Guess), nil
	}
	return made, err
}

func (v *Visitor) attempt(ctx context.Context, job *visit) (Attempt, error) {
	if job.Kind == KindRobots {
		result, err := v.visitRobots(ctx, job.URL)
		return Attempt{Result: result}, err
	}
	result, err := v.try(ctx, job)
	result.PrivateNetwork = v.client.ReachedPrivate()
	return Attempt{Result: result, Verdict: v.judge(job, result), SignOuts: v.avoider.signOutsIn(job, result)}, err
}

// try makes one attempt at a job. It follows the redirects that, by the source's rules, lead to the same page: the
// queue would only send them back.
func (v *Visitor) try(ctx context.Context, job *visit) (Result, error) {
	job.respelled = ""
	for range maxRespellings + 1 {
		result, err := v.tryAddress(ctx, job)
		if err != nil || result.Outcome != Redirected || result.Document != nil || !v.isOnePage(job.URL, result.Location) {
			return result, err
		}
		job.respelled = result.Location
	}
	return Result{Outcome: Failed, Status: job.response.Status, Reason: "redirects in a loop between spellings of itself"}, nil
}

func (v *Visitor) isOnePage(a, b string) bool { return v.rules.Key(a) == v.rules.Key(b) }

// tryAddress fetches the job's address, and reads the answer.
func (v *Visitor) tryAddress(ctx context.Context, job *visit) (result Result, err error) {
	job.tree, job.rendered = nil, nil
	job.response, err = v.request(ctx, job)
	if err != nil {
		return unanswered(ctx, err)
	}
	result, err = v.read(ctx, job)
	result.Status = cmp.Or(result.Status, job.response.Status)
	if result.Outcome == Redirected && result.Document == nil {
		// A server that asks for the id again, though it now gets the cookie, is given its way.
		result.Location = idsSetBy(job).dropFrom(result.Location)
	}
	return result, cmp.Or(ctx.Err(), err)
}

// read tells what kind of answer a job has, and reads it as that.
func (v *Visitor) read(ctx context.Context, job *visit) (Result, error) {
	resp := job.response
	if result, blocked := challenge(resp); blocked {
		return result, nil
	}
	switch {
	case isRedirect(resp):
		return redirect(job.address(), resp), nil
	case resp.Status == http.StatusNotModified && v.isConditional(job):
		return Result{Outcome: Unchanged, Validators: job.Validators}, nil
	case !succeeded(resp):
		result := refusal(resp)
		if resp.Status == http.StatusUnauthorized && !v.login.IsSet() {
			result.Reason = cmp.Or(v.client.ExplainChallenge(job.URL, resp.Header), result.Reason)
		}
		return result, nil
	}
	if job.Kind != KindPage && (job.Kind != KindStart || !v.isDocument(job, resp)) {
		if result, err := v.readSitemap(ctx, job); result.Sitemap || job.Kind != KindStart {
			return result, err
		}
	}
	return v.readPage(ctx, job)
}
