package visit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/scope"
)

func succeeded(resp *fetch.Response) bool {
	return resp.Status/100 == 2
}

func isRedirect(resp *fetch.Response) bool {
	switch resp.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

// unanswered is the result of a request that failed, or the error that ends the run.
func unanswered(ctx context.Context, err error) (Result, error) {
	if errors.Is(err, fetch.ErrCredentialsRefused) || ctx.Err() != nil {
		return Result{}, cmp.Or(ctx.Err(), err)
	}
	failure, ok := errors.AsType[*fetch.Error](err)
	return Result{Outcome: Failed, Reason: err.Error(), Transient: ok && failure.Transient}, nil
}

// redirect is the result of an HTTP redirect from url.
func redirect(url string, resp *fetch.Response) Result {
	location := resp.Header.Get("Location")
	if location == "" {
		return Result{Outcome: Failed, Reason: statusLine(resp) + " without a Location header"}
	}
	// A browser carries the fragment over, unless the target has its own.
	if _, route, ok := strings.Cut(url, "#"); ok && !strings.Contains(location, "#") {
		location += "#" + route
	}
	// A URL has an anchor only in a source that keeps them.
	bare, _ := scope.Normalize(url)
	target, err := scope.NewBase(url).WithAnchors(bare != url).Resolve(location)
	switch {
	case errors.Is(err, scope.ErrScheme):
		return Result{Outcome: Skipped, Reason: "redirect target: " + err.Error()}
	case err != nil:
		return Result{Outcome: Failed, Reason: "redirect target: " + err.Error()}
	case target == url:
		// That is how a server tests for cookies, and the next attempt will have them.
		return Result{Outcome: Failed, Reason: "redirects to itself", Transient: resp.Header.Get("Set-Cookie") != ""}
	}
	return Result{Outcome: Redirected, Reason: statusLine(resp), Location: target}
}

// refusal is the result of a status that is neither a success nor a redirect.
func refusal(resp *fetch.Response) Result {
	result := Result{Outcome: Failed, Reason: statusLine(resp)}
	switch status := resp.Status; {
	case status == http.StatusNotFound, status == http.StatusGone:
		result.Outcome = Gone
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status/100 == 5:
		result.Transient, result.RetryAfter = true, retryAfter(resp.Header)
	}
	return result
}

func statusLine(resp *fetch.Response) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.Status, http.StatusText(resp.Status)))
}

// serverTime returns the time of a response by the server's clock, or else by ours.
func serverTime(header http.Header) time.Time {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		return date
	}
	return time.Now()
}

// retryAfter returns the pause that the server asks for, or 0. A date is taken by the server's own clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if until, err := http.ParseTime(value); err == nil {
		return max(until.Sub(serverTime(header)), 0)
	}
	// Out of range gives the greatest value and nonsense gives 0, both as wanted.
	seconds, _ := strconv.ParseUint(value, 10, 32)
	return time.Duration(seconds) * time.Second
}
