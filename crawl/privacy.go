package crawl

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/storage"
)

// ReasonAudience is why a source stays private when the audience that limited it is taken out of the settings.
const ReasonAudience = "its audience has been limited"

const (
	// crawledWith begins the reasons that name a credential.
	crawledWith          = "it was crawled with "
	credentialLogin      = "a login"
	reasonPrivateNetwork = "it was crawled on a private network"
	reasonKey            = "it was crawled from a URL that may hold a key"
)

// privacy says why the pages that a session reads under these settings are not for everyone, or returns "".
func (s Source) privacy(session *loginseq.Session) string {
	switch credential := s.credential(); {
	case credential != "":
		return crawledWith + credential
	case session.Memory().SignedIn:
		return crawledWith + "a saved or imported login"
	case slices.ContainsFunc(s.URLs, mayHoldKey):
		return reasonKey
	case s.Audience != nil && !s.Audience.Everyone:
		return ReasonAudience
	}
	return ""
}

// isKeyed tells whether the settings may open more of a site than anyone sees.
func (s Source) isKeyed() bool {
	return s.credential() != "" || slices.ContainsFunc(s.URLs, mayHoldKey)
}

// credential names the first setting that may open more of a site than anyone sees. A user name in a URL is never sent.
func (s Source) credential() string {
	f := s.Fetch
	proxy, err := url.Parse(strings.TrimSpace(f.Proxy))
	switch {
	case s.Login.URL != "":
		return credentialLogin
	case f.Username+f.HTTPUsername+f.KerberosKeytabFile != "":
		return "a user name"
	case f.BearerToken != "" || len(f.SecretParameters) > 0:
		return "a token"
	case len(f.Headers) > 0:
		return "extra headers"
	case len(s.Login.Cookies) > 0:
		return "cookies"
	case err != nil || proxy.User != nil:
		return "a proxy's password"
	}
	return ""
}

var (
	// keyParameter matches a parameter that is named like a key, and has a value.
	keyParameter = regexp.MustCompile(
		`(?i)[?&;#][\w.-]*(pw|pwd|pass|passwd|password|secret|token|key|auth|sig|signature|jwt|sid|session|sessionid|ticket)=[^&;#]`)
	longName      = regexp.MustCompile(`[\w-]{8,}`)
	percentEscape = regexp.MustCompile(`%[[:xdigit:]]{2}`)
)

// mayHoldKey is the test for a start URL. Any parameter counts, as a key can have any name and any value.
func mayHoldKey(url string) bool { return strings.ContainsAny(url, "?=") || seemsToHoldKey(url) }

// seemsToHoldKey tells whether a normalised URL looks like a share or preview link, which opens pages to whoever has it.
// It is the test for a URL list, whose pages often have ordinary parameters.
func seemsToHoldKey(url string) bool {
	rest := strings.TrimPrefix(url, scope.Origin(url))
	return keyParameter.MatchString(rest) || slices.ContainsFunc(longName.FindAllString(percentEscape.ReplaceAllString(rest, "-"), -1), looksRandom)
}

// looksRandom tells a generated name from words and numbers. Nearly half of its characters begin a run of digits, end
// one, or are capitals after a small letter.
func looksRandom(name string) bool {
	characters, changes := []rune(strings.NewReplacer("-", "", "_", "").Replace(name)), 0
	for i := 1; i < len(characters); i++ {
		if a, b := characters[i-1], characters[i]; unicode.IsDigit(a) != unicode.IsDigit(b) || unicode.IsLower(a) && unicode.IsUpper(b) {
			changes++
		}
	}
	return changes >= 5 && 5*changes >= len(characters)
}

// notePrivacy makes the source private in the transaction that stores anything from a private network.
func (c *coordinator) notePrivacy(result visit.Result) {
	if result.PrivateNetwork {
		c.pending.Private = reasonPrivateNetwork
	}
}

// recordedPrivacy returns why the index has a source as private, or "".
func recordedPrivacy(ctx context.Context, db *storage.DB, source string) (string, error) {
	standings, err := db.Standings(ctx)
	if i := slices.IndexFunc(standings, func(s storage.Standing) bool { return s.Name == source }); i >= 0 {
		return standings[i].Private, nil
	}
	return "", err
}

// isEmptyAndUnclassified tells whether the next run alone decides if a source is private.
func isEmptyAndUnclassified(ctx context.Context, db *storage.DB, source string) (bool, error) {
	if reason, err := recordedPrivacy(ctx, db, source); reason != storage.ReasonUnknown {
		return false, err
	}
	documents, err := db.CountSearchable(ctx, source)
	return documents == 0, err
}

// noteMissingCredential says why pages may have gone, if the run lacked a credential that an earlier one had.
func (c *coordinator) noteMissingCredential(ctx context.Context, db *storage.DB, s *Summary) error {
	if s.Removed+s.Kept == 0 || len(c.source.URLs) == 0 || strings.HasPrefix(c.source.privacy(c.visitor.Session()), crawledWith) {
		return nil
	}
	reason, err := recordedPrivacy(ctx, db, c.source.Name)
	if strings.HasPrefix(reason, crawledWith) {
		s.Notes = append(s.Notes, Problem{c.source.URLs[0], reason + " before and not this time, which may be why pages seem gone"})
	}
	return err
}
