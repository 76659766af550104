package loginseq

import (
	"context"
	"errors"
	"time"

	"github.com/rendex/rendex/render"
)

// leaveToPerson fills in what it can of the first screen, and waits for a person to do the rest.
func (a *attempt) leaveToPerson(ctx context.Context) error {
	if v, err := a.look(ctx); err == nil && a.login.opts.Password != "" {
		_, _ = a.fill(ctx, a.chosen(v)) // the person sees what is left to do
	}
	a.announce("wait for you to sign in")
	for person := a.Person; ; {
		select {
		case _, said := <-person:
			if said {
				return nil
			}
			person = nil
		case <-time.After(screenPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
		v, err := a.look(ctx)
		if errors.Is(err, render.ErrCrashed) {
			return errors.New("the window was closed before the login was saved")
		}
		if err == nil && a.login.isSiteOrigin(v.url) && v.offersSignOut() {
			return nil
		}
	}
}
