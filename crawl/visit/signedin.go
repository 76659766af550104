package visit

import (
	"cmp"
	"context"

	"github.com/rendex/rendex/loginseq"
)

// VisitBy is [Visitor.Visit] with the attempts made by another, who must be kept up to date with [Visitor.Login].
func (v *Visitor) VisitBy(ctx context.Context, job Job, attempt Attempter) (Result, error) {
	if job.Kind == KindRobots {
		made, err := attempt(ctx, job)
		return made.Result, err
	}
	return v.keepSignedIn(ctx, job, attempt, attempt)
}

// Login returns what keeps the source signed in.
func (v *Visitor) Login() *loginseq.Login { return v.login }

// visitSignedIn does a job under the source's login, and leaves what its last attempt saw in job.
func (v *Visitor) visitSignedIn(ctx context.Context, job *visit) (Result, error) {
	own := func(ctx context.Context, _ Job) (Attempt, error) { return v.attempt(ctx, job) }
	return v.keepSignedIn(ctx, job.Job, own, v.Attempt)
}

// keepSignedIn makes attempts at a job until the login is satisfied, which may try other pages to learn whether it
// stands. The result holds no login page, link to avoid or secret.
func (v *Visitor) keepSignedIn(ctx context.Context, job Job, own, other Attempter) (Result, error) {
	if reason := v.avoider.reasonAgainstJob(job); reason != "" {
		return Result{Outcome: Skipped, Reason: reason}, nil
	}
	var last Attempt
	attempt := func(ctx context.Context, _ string) (_ loginseq.Verdict, err error) {
		last, err = own(ctx, job)
		return last.Verdict, err
	}
	probe := func(ctx context.Context, url string) (loginseq.Verdict, error) {
		known, err := other(ctx, Job{URL: url, Kind: KindPage, Site: job.Site})
		return known.Verdict, err
	}
	verdict, err := v.login.Keep(ctx, job.URL, attempt, probe)
	if err != nil {
		return Result{}, err
	}

	v.avoider.learn(last.SignOuts)
	result := v.avoider.separate(job, last.Result)
	switch verdict.Standing {
	case loginseq.SignedOut:
		result = Result{Outcome: Failed, Status: result.Status, Rendered: result.Rendered, Transient: verdict.Transient, Reason: verdict.Reason}
		if !verdict.Transient {
			result.Reason += ", though the crawl is signed in: this user may not see it"
		}
	case loginseq.LoginPage:
		// Partial keeps a copy that was made while the page could be read.
		result.Outcome, result.Reason, result.Partial, result.Document, result.Location = Skipped, verdict.Reason, true, nil, ""
	}
	return v.secrets.redactResult(result), nil
}

func (v *Visitor) judge(job *visit, result Result) loginseq.Verdict {
	answer := loginseq.Answer{
		URL:    job.URL,
		Landed: cmp.Or(result.Location, job.URL),
		Status: result.Status,
		Tree:   job.tree,
		Usable: result.Outcome == Read || result.Outcome == Unchanged || (result.Document != nil && job.rendered != nil),
	}
	if job.rendered != nil {
		answer.Problems, answer.DataRedirects = job.rendered.Problems, job.rendered.DataRedirects
	} else if result.Rendered {
		answer.Status = 0 // Chrome could not show it, so nothing is known
	}
	if result.Challenged {
		answer.Status = 0 // the site itself has not answered
	}
	if result.Outcome == Redirected && result.Document == nil {
		answer.Tree = nil // it is not the target's
	}
	return v.login.Judge(answer)
}
