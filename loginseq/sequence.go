package loginseq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/rendex/rendex/render"
)

const (
	defaultStepTimeout = 15 * time.Second
	// stepPoll is how often a settled page is looked at again, for what arrives on a far timer or an open request.
	stepPoll = 100 * time.Millisecond
)

// runSequence takes the user's steps, and then checks that the site has stopped asking.
func (a *attempt) runSequence(ctx context.Context, d *render.Driver) error {
	a.step = "look for the first step's element"
	if remembered, err := a.isRemembered(ctx); err != nil || remembered {
		return err
	}
	if err := a.runSteps(ctx, d, a.login.sequence.Steps, "step "); err != nil {
		return a.blameCredentials(ctx, err)
	}
	a.step = "check the result"
	v, err := a.awaitAnswer(ctx, func(v view) error {
		if v.passwordField() == nil || v.offersSignOut() {
			return nil
		}
		return fmt.Errorf("%w: the site still shows its form; check the username and password, and that the last step sends it", ErrRefused)
	})
	if err != nil {
		return err
	}
	return a.refusalOn(v)
}

// blameCredentials makes a refusal of a step's failure if a wrong password can be its cause: the password has been typed,
// and the site, which is not down, has not shown what the step expects.
func (a *attempt) blameCredentials(ctx context.Context, failure error) error {
	if !a.sentPassword || (!errors.Is(failure, errUnmet) && !errors.As(failure, new(absentError))) {
		return failure
	}
	if v, err := a.look(ctx); err != nil || v.status >= http.StatusInternalServerError {
		return failure
	}
	return fmt.Errorf("%w, or the step is wrong: %w", ErrRefused, failure)
}

// isRemembered tells whether the login URL has led straight back to the site, so that the steps have nothing to act on.
func (a *attempt) isRemembered(ctx context.Context) (bool, error) {
	l := a.login
	if a.fresh || !l.isSiteOrigin(a.page.url(ctx)) {
		return false, nil
	}
	v, err := a.look(ctx)
	if err != nil {
		return false, err
	}
	asks, _ := v.asksForLogin()
	leftTheLoginPage := !l.isSiteOrigin(l.opts.URL) || (!l.isLoginURL(v.url) && !l.loginIsEverywhere())
	return !asks && (v.offersSignOut() || leftTheLoginPage), nil
}

func (a *attempt) runSteps(ctx context.Context, d *render.Driver, steps []Step, prefix string) error {
	for i, step := range steps {
		number := fmt.Sprint(prefix, i+1)
		a.step = number + ", " + step.String()
		met, err := meets(ctx, d, step.If)
		switch {
		case err != nil:
		case !met:
			a.announce(a.step + " (skipped: the page lacks " + step.If.String() + ")")
		case len(step.Steps) > 0:
			err = a.runSteps(ctx, d, step.Steps, number+".")
		default:
			a.announce(a.step + describeValue(step.Value))
			if err = a.take(ctx, d, step); step.Optional && errors.As(err, new(absentError)) {
				err = nil
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// errUnmet is the failure of an assertion.
var errUnmet = errors.New("the page does not meet it")

// absentError is the failure of a step whose element, text or URL did not come.
type absentError struct{ waited time.Duration }

func (e absentError) Error() string {
	return fmt.Sprintf("the page did not show that within %v: see it with rendex login --visible", e.waited)
}

func (a *attempt) take(ctx context.Context, d *render.Driver, step Step) error {
	switch {
	case step.Goto != "":
		return d.Open(ctx, step.Goto)
	case step.Wait > 0:
		return d.Wait(ctx, step.Wait)
	case step.Evaluate != "":
		return d.Evaluate(ctx, step.Evaluate)
	case !step.awaited().IsZero():
		return await(ctx, d, step, func() (bool, error) { return meets(ctx, d, step.awaited()) })
	case !step.Assert.IsZero():
		met, err := meets(ctx, d, step.Assert)
		if err == nil && !met {
			return errUnmet
		}
		return err
	case step.Press != "" && len(step.In) == 0:
		return d.Press(ctx, step.Press)
	}

	var element *render.Element
	selectors := slices.Concat(step.Click, step.Fill, step.Select, step.Submit, step.In)
	// Lists and forms often stand hidden behind something prettier.
	hiddenToo := step.Force || len(step.Select)+len(step.Submit) > 0
	err := await(ctx, d, step, func() (found bool, err error) {
		element, err = d.Find(ctx, selectors, hiddenToo)
		return element != nil && (!element.Disabled || step.Force), err
	})
	if err != nil {
		return err
	}
	value, err := a.release(ctx, step.Value, element.Origin, element.Password && len(step.Fill) > 0)
	switch {
	case err != nil:
		return err
	case len(step.Click) > 0:
		return element.Click(ctx, step.Force)
	case len(step.Fill) > 0 && !element.List:
		return element.Type(ctx, value, step.Append)
	case len(step.Fill)+len(step.Select) > 0:
		return element.Choose(ctx, value)
	case len(step.Submit) > 0:
		return element.Submit(ctx)
	}
	if err := element.Type(ctx, "", true); err != nil {
		return err
	}
	return d.Press(ctx, step.Press)
}

// await returns once there is true, or the step's time is over.
func await(ctx context.Context, d *render.Driver, step Step, there func() (bool, error)) error {
	limit := step.Timeout
	if !step.Optional {
		limit = cmp.Or(limit, defaultStepTimeout)
	}
	for deadline := time.Now().Add(limit); ; {
		if found, err := there(); found || err != nil {
			return err
		}
		if !time.Now().Before(deadline) {
			return absentError{limit}
		}
		if err := d.Wait(ctx, stepPoll); err != nil {
			return err
		}
	}
}

func meets(ctx context.Context, d *render.Driver, c Condition) (bool, error) {
	for _, pattern := range c.URL {
		if !matchesPattern(pattern, d.URL(ctx)) {
			return false, ctx.Err()
		}
	}
	for _, text := range c.Text {
		if shown, err := d.Shows(ctx, text); !shown {
			return false, err
		}
	}
	if len(c.Selector) == 0 {
		return true, nil
	}
	element, err := d.Find(ctx, c.Selector, false)
	return element != nil, err
}
