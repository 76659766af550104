package fetch

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/Azure/go-ntlmssp"
)

// answerNTLM authenticates a connection, unless the request is not known to need it and finds one that has been.
func (s *site) answerNTLM(c *call, ch challenge) (*http.Response, outcome, error) {
	result := answered
	resp, err := s.lanes.use(func(lane *http.Transport, used bool) (resp *http.Response, err error) {
		if used && !s.forgetful.Load() {
			if ch.unasked {
				resp, err = c.send(s.network, lane, "")
				if err != nil || resp.StatusCode != http.StatusUnauthorized || len(challengesIn(resp.Header)) == 0 {
					return resp, err
				}
			}
			// Apache fails a second handshake on a connection, whatever the password.
			lane.CloseIdleConnections()
		}
		resp, result, err = s.handshake(c, ch, lane)
		return resp, err
	})
	if err != nil {
		return nil, open, err
	}
	return resp, result, nil
}

// handshake makes NTLM's two requests, which must travel on one connection.
func (s *site) handshake(c *call, ch challenge, lane *http.Transport) (*http.Response, outcome, error) {
	scheme := "NTLM"
	if ch.method == methodNegotiateNTLM {
		scheme = "Negotiate"
	}
	var reused atomic.Bool
	original := c.Request
	defer func() { c.Request = original }()
	c.Request = c.WithContext(httptrace.WithClientTrace(c.Context(), &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { reused.Store(info.Reused) },
	}))
	send := func(message []byte) (*http.Response, error) {
		return c.send(s.network, lane, scheme+" "+base64.StdEncoding.EncodeToString(message))
	}

	hello, err := ntlmssp.NewNegotiateMessage("", "")
	if err != nil {
		return nil, open, err
	}
	for range maxRestarts + 1 {
		resp, err := send(hello)
		if err != nil || resp.StatusCode != http.StatusUnauthorized {
			return resp, open, err
		}
		puzzle := ntlmChallenge(scheme, resp.Header)
		if puzzle == nil {
			return resp, open, nil
		}
		if resp.Close {
			continue
		}
		proof, err := ntlmssp.NewAuthenticateMessage(puzzle, s.creds.username, s.creds.password, nil)
		if err != nil {
			return nil, open, &Error{Reason: fmt.Sprintf("the NTLM challenge of %s cannot be answered: %v", c.URL.Host, err), Err: err}
		}
		if resp, err = send(proof); err != nil {
			return nil, open, err
		}
		// On a new connection the server could not check the password, so its 401 is no refusal.
		if result := s.judge(ch, resp); result != refused || reused.Load() {
			s.forgetful.Store(strings.EqualFold(resp.Header.Get("Persistent-Auth"), "false"))
			return resp, result, nil
		}
	}
	return nil, open, &Error{Reason: c.URL.Host + " closes the connection in the middle of an NTLM handshake: " +
		"turn keep-alive on, there and in any proxy"}
}

// ntlmChallenge returns the server's message in a 401, or nil.
func ntlmChallenge(scheme string, header http.Header) []byte {
	for _, o := range parseOffers(header) {
		message, err := base64.StdEncoding.DecodeString(o.token)
		if err == nil && strings.EqualFold(o.scheme, scheme) && strings.HasPrefix(string(message), "NTLMSSP\x00") {
			return message
		}
	}
	return nil
}

// lanes are the connections to an origin that may be authenticated as a whole. A lane is a pool that serves one request
// at a time, and so holds one HTTP/1.1 connection. Requests with a page's own Authorization never get one.
type lanes struct {
	network *network

	mu     sync.Mutex
	idle   []*http.Transport
	closed bool
}

// use lends exchange a lane, until the body of its response is closed. used tells whether the lane has served before.
func (l *lanes) use(exchange func(lane *http.Transport, used bool) (*http.Response, error)) (*http.Response, error) {
	lane, used := l.take()
	resp, err := exchange(lane, used)
	switch {
	case err != nil:
		lane.CloseIdleConnections()
	case resp.StatusCode == http.StatusUnauthorized:
		l.put(lane)
	case resp.StatusCode != http.StatusSwitchingProtocols: // An upgrade takes the connection with it.
		resp.Body = &laneBody{ReadCloser: resp.Body, release: sync.OnceFunc(func() { l.put(lane) })}
	}
	return resp, err
}

func (l *lanes) take() (lane *http.Transport, used bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.idle) == 0 {
		return l.network.newPool(), false
	}
	last := len(l.idle) - 1
	lane, l.idle = l.idle[last], l.idle[:last]
	return lane, true
}

func (l *lanes) put(lane *http.Transport) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || len(l.idle) >= l.network.opts.RequestsPerHost {
		lane.CloseIdleConnections()
		return
	}
	l.idle = append(l.idle, lane)
}

func (l *lanes) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, lane := range l.idle {
		lane.CloseIdleConnections()
	}
	l.idle, l.closed = nil, true
}

type laneBody struct {
	io.ReadCloser
	release func()
}

func (b *laneBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
