package visit

import (
	"cmp"
	"context"

	"github.com/rendex/rendex/loginseq"
)

// visitSignedIn does a job under the source's login. Its result holds no login page, sign-out link or secret.
func (v *Visitor) visitSignedIn(ctx context.Context, job *visit) (Result, error) {
	if v.signOuts.holds(job.URL) {
		return Result{Outcome: Skipped, Reason: "a sign-out link"}, nil
	}
	var result Result
	attempt := func(ctx context.Context, _ string) (_ loginseq.Verdict, err error) {
		result, err = v.try(ctx, job)
		return v.judge(job, result), err
	}
	probe := func(ctx context.Context, url string) (loginseq.Verdict, error) {
		known := &visit{Job: Job{URL: url, Kind: KindPage, Site: job.Site}}
		result, err := v.try(ctx, known)
		return v.judge(known, result), err
	}
	verdict, err := v.login.Keep(ctx, job.URL, attempt, probe)
	if err != nil {
		return Result{}, err
	}

	result = v.signOuts.separate(job, result)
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
		Usable: result.Outcome == Read || (result.Document != nil && job.rendered != nil),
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
