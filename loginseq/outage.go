package loginseq

import (
	"fmt"
	"net/http"
	"sync"
)

// isOutage tells whether a status says nothing about the request, so that a later one may succeed. It is 0 for no answer.
func isOutage(status int) bool {
	return status == 0 || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// exchanges notes how the site has answered since the last credential was typed. A form that a script sends looks the
// same after an outage as after a refusal, and only the answers tell the two apart.
type exchanges struct {
	mu   sync.Mutex
	list []*trip
}

// trip is one request. Its status is 0 while it has no answer.
type trip struct {
	withPassword bool
	status       int
	// dropped is set if the page lost interest, as it does when it is left.
	dropped bool
}

func (e *exchanges) forget() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.list = nil
}

// send makes a request, and notes its answer.
func (e *exchanges) send(transport http.RoundTripper, req *http.Request, withPassword bool) (*http.Response, error) {
	noted := &trip{withPassword: withPassword}
	e.mu.Lock()
	e.list = append(e.list, noted)
	e.mu.Unlock()

	resp, err := transport.RoundTrip(req)
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil {
		noted.status = resp.StatusCode
	} else {
		noted.dropped = req.Context().Err() != nil
	}
	return resp, err
}

// outage returns the error for an outage that explains why a login stopped at a screen, or nil. Once the site has
// answered the password, it takes a screen that neither asks for it again nor speaks of a failure.
func (e *exchanges) outage(s *screen) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	var password, failed *trip
	for _, x := range e.list {
		if x.withPassword && password == nil {
			password = x
		} else if isOutage(x.status) && !x.dropped {
			failed = x
		}
	}
	switch {
	case password != nil && isOutage(password.status):
		return outageError(password.status)
	case password != nil && password.status >= http.StatusBadRequest, failed == nil, s.passwordField() != nil, s.reportsFailure():
		return nil
	}
	return outageError(failed.status)
}

func outageError(status int) error {
	cause := "does not answer"
	if status != 0 {
		cause = fmt.Sprint("answers with status ", status)
	}
	return fmt.Errorf("the site %s: try again later", cause)
}
