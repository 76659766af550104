package fetch

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/rendex/rendex/crawl/scope"
)

// ExplainChallenge says in one line why a 401 from url, with the given header, went unanswered and what to do. It
// returns "" if there is nothing to add to the status: the 401 holds no challenge, or it is the answer to credentials
// that are good for other URLs.
func (c *Client) ExplainChallenge(url string, header http.Header) string {
	url, err := scope.Normalize(url)
	offers := parseOffers(header)
	if err != nil || len(offers) == 0 {
		return ""
	}
	origin, answerable := scope.Origin(url), len(challengesIn(header)) > 0
	auth := c.transport.auth
	creds, site := auth.creds, auth.sites[origin]
	switch {
	case !answerable && offers[0].scheme != "bearer":
		return fmt.Sprintf("%s asks for a kind of %.40q authentication that is not supported: have it offer Basic, Digest "+
			"(MD5 or SHA-2), NTLM or Negotiate", origin, redact(offers[0].scheme, c.transport.secrets))
	case site == nil:
		return origin + " asks for credentials, but may not be sent any: if it is yours, list it in credential_origins"
	case site.account.shutOut():
		return site.refusal().Reason
	case creds.atOnce != "":
		return ""
	case !answerable:
		return origin + " asks for a bearer token: give one in RENDEX_BEARER_TOKEN, or sign in with --login-url"
	case creds.password == "" && creds.gate:
		return origin + " asks for a password: give the one of http_username in RENDEX_HTTP_PASSWORD"
	case creds.username == "" || creds.password == "" && c.opts.KerberosKeytabFile == "":
		return origin + " asks for a user name and password: give --username, and the password in RENDEX_PASSWORD"
	case !site.account.everAccepted() && challengesIn(header)[0].method == methodKerberos:
		return origin + " asks for Kerberos: " + cmp.Or(auth.kerberos.trouble(), "check that its principal is the one in kerberos_service")
	case creds.password == "":
		return origin + " asks for a password, and a keytab serves only Kerberos: give the password in RENDEX_PASSWORD"
	}
	return ""
}
