package fetch

import (
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/icholy/digest"
)

const (
	// maxRestarts is how often an answer is begun again because its nonce or its connection was lost on the way.
	maxRestarts = 2
	maxNonces   = 1024
)

// answer sends a request with the credentials that ch asks for. The response is nil if the method cannot be used.
func (s *site) answer(c *call, ch challenge) (*http.Response, outcome, error) {
	switch {
	case ch.method == methodAtOnce:
		return s.present(c, ch, s.creds.atOnce)
	case !s.answersChallenges():
		return nil, open, nil
	case ch.method == methodKerberos:
		return s.answerKerberos(c, ch)
	case s.creds.password == "":
		return nil, open, nil
	case ch.method == methodBasic:
		return s.present(c, ch, "Basic "+basicToken(s.creds.username, s.creds.password))
	case ch.digest != nil:
		return s.answerDigest(c, ch)
	}
	return s.answerNTLM(c, ch)
}

func (s *site) present(c *call, ch challenge, authorization string) (*http.Response, outcome, error) {
	resp, err := c.send(s.network, s.network.shared, authorization)
	if err != nil {
		return nil, open, err
	}
	return resp, s.judge(ch, resp), nil
}

// judge reads the response to an answer to ch.
func (s *site) judge(ch challenge, resp *http.Response) outcome {
	if resp.StatusCode != http.StatusUnauthorized {
		return answered
	}
	again := challengesIn(resp.Header)
	switch {
	case len(again) == 0 && s.creds.gate:
		// The gate has let the request through, and the site behind it wants its own login.
		return answered
	case len(again) == 0, !ch.unasked, ch.method == methodAtOnce:
		return refused
	case ch.digest != nil, !slices.ContainsFunc(again, func(other challenge) bool { return other.method == ch.method }):
		// The nonce is used up, or this URL wants another method.
		return open
	}
	return refused
}

func (s *site) answerDigest(c *call, ch challenge) (*http.Response, outcome, error) {
	for restarts := 0; ; restarts++ {
		creds, err := digest.Digest(ch.digest, digest.Options{
			Method:   c.Method,
			URI:      c.URL.RequestURI(),
			GetBody:  c.getBody,
			Count:    s.nonces.next(ch.digest.Nonce),
			Username: s.creds.username,
			Password: s.creds.password,
		})
		if err != nil {
			return nil, open, err
		}
		resp, result, err := s.present(c, ch, creds.String())
		if result != refused {
			return resp, result, err
		}
		again := challengesIn(resp.Header)
		stale := slices.IndexFunc(again, func(other challenge) bool { return other.method == ch.method && other.digest.Stale })
		if stale < 0 || restarts == maxRestarts {
			return resp, refused, nil
		}
		ch = again[stale]
	}
}

// nonces counts the uses of each Digest nonce, since a server takes a repeated count for a replay.
type nonces struct {
	mu   sync.Mutex
	uses map[string]int
}

func (n *nonces) next(nonce string) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.uses == nil || len(n.uses) >= maxNonces && n.uses[nonce] == 0 {
		n.uses = map[string]int{}
	}
	n.uses[nonce]++
	return n.uses[nonce]
}

func (s *site) answerKerberos(c *call, ch challenge) (*http.Response, outcome, error) {
	token, err := s.kerberos.token(c.URL.Hostname())
	if errors.Is(err, ErrCredentialsRefused) {
		// NTLM would try the same password on the same account.
		return nil, refused, nil
	} else if err != nil {
		return nil, open, nil // A weaker method may do, and ExplainChallenge tells the cause if not.
	}
	// IIS does not take Negotiate over HTTP/2, and may bind it to the connection as it does NTLM.
	resp, err := s.lanes.use(func(lane *http.Transport, _ bool) (*http.Response, error) {
		return c.send(s.network, lane, "Negotiate "+base64.StdEncoding.EncodeToString(token))
	})
	if err != nil {
		return nil, open, err
	}
	return resp, s.judge(ch, resp), nil
}
