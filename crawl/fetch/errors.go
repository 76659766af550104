package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
)

// ErrCredentialsRefused is wrapped by the error of a Get whose origin does not take the source's credentials. They are
// not sent there again, so that the account is not locked, and the run should end.
var ErrCredentialsRefused = errors.New("credentials refused")

// Error is a request that got no usable answer.
type Error struct {
	// Reason is one line that names the cause and what to do. It names the host but not the URL, which can hold secrets.
	Reason string
	// Transient tells whether another attempt may succeed.
	Transient bool
	// Start is set for a body that is too large. It is the response with the first kilobyte of that.
	Start *Response
	Err   error
}

func (e *Error) Error() string { return e.Reason }
func (e *Error) Unwrap() error { return e.Err }

// explain puts a failure to talk to host into the user's terms.
func explain(host string, err error, secrets []string) *Error {
	permanent := func(format string) *Error { return &Error{Reason: fmt.Sprintf(format, host), Err: err} }
	transient := func(format string) *Error {
		return &Error{Reason: fmt.Sprintf(format, host), Transient: true, Err: err}
	}
	var (
		explained   *Error
		blocked     *blockedError
		dns         *net.DNSError
		wrongName   x509.HostnameError
		invalid     x509.CertificateInvalidError
		unverified  *tls.CertificateVerificationError
		notTLS      tls.RecordHeaderError
		networkFail net.Error
	)
	switch {
	case errors.As(err, &explained):
		return explained
	case errors.As(err, &blocked):
		return &Error{Reason: blocked.Error(), Err: err}
	case strings.Contains(err.Error(), "socks connect") && strings.Contains(err.Error(), "authentication"):
		return &Error{Reason: proxyWantsPassword, Err: err} // net/http has no type for this.
	case errors.As(err, &dns) && dns.IsNotFound:
		return permanent("no such host %s: check the spelling, and that this machine can resolve the name")
	case dns != nil:
		return transient("cannot look up %s: check this machine's network and DNS settings")
	case errors.As(err, &wrongName):
		return permanent("the certificate of %s is for another name: use the name that it was issued for")
	case errors.As(err, &invalid) && invalid.Reason == x509.Expired:
		return permanent("the certificate of %s has expired or is not yet valid: renew it, or check this machine's clock")
	case errors.As(err, &unverified):
		return permanent("the certificate of %s is not trusted: if a private CA issued it, set ca_file to that CA's PEM file")
	case errors.As(err, &notTLS):
		return permanent("%s does not speak HTTPS: use http:// in the URL, or check the port")
	case errors.Is(err, syscall.ECONNREFUSED):
		return transient("connection refused by %s: check the scheme and port, and that the server is running")
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return transient("no route to %s: check this machine's network or VPN")
	case errors.As(err, &networkFail) && networkFail.Timeout():
		return transient("timed out waiting for %s: check that it is reachable, or raise request_timeout and connect_timeout")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return transient("%s closed the connection before the end of its answer: check the server's log")
	}
	// Parts of the text can come from the server, which may repeat what it was sent.
	text := redact(err.Error(), secrets)
	if text != err.Error() {
		err = errors.New(text)
	}
	return &Error{Reason: fmt.Sprintf("request to %s failed: %.200q", host, text), Transient: true, Err: err}
}
