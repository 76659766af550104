package scope

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	webScheme = regexp.MustCompile(`^(?i)https?:`)
	// anyScheme also matches the usual slips: "htp://", "https//", "https;//", "://" and "htps:/".
	anyScheme = regexp.MustCompile(`^(?i)(?:[a-z]*[:;]/+|h[tps]+//+)`)
)

// Start returns the normalised URL that a user meant by typed. Without a scheme it is https, or http on loopback.
// An error says what to type instead.
func Start(typed string) (string, error) {
	typed = strings.TrimSpace(strings.TrimPrefix(typed, "\ufeff"))
	if typed == "" {
		return "", errors.New("the URL is empty: type one such as https://example.com")
	}

	if scheme := webScheme.FindString(typed); scheme != "" {
		// A scheme that was pasted twice would parse, as a host named "https".
		if rest := strings.TrimLeft(typed[len(scheme):], "/"); webScheme.MatchString(rest) {
			return "", mistyped(typed, ErrInvalid, anyScheme.ReplaceAllString(rest, ""))
		}
		url, err := Normalize(typed)
		if err != nil {
			return "", mistyped(typed, err, "")
		}
		return url, nil
	}
	if scheme := anyScheme.FindString(typed); scheme != "" {
		if strings.HasPrefix(strings.ToLower(scheme), "file:") {
			return "", mistyped(typed, ErrScheme, "")
		}
		return "", mistyped(typed, ErrScheme, typed[len(scheme):])
	}

	url, err := addScheme(strings.TrimPrefix(typed, "//"))
	if err != nil {
		return "", mistyped(typed, err, "")
	}
	return url, nil
}

func addScheme(address string) (string, error) {
	// File paths and e-mail addresses would parse too, as some other host.
	host, _, _ := strings.Cut(address, "/")
	if host == "" || host[0] == '.' || host[0] == '~' || strings.ContainsAny(host, `@\`) {
		return "", ErrInvalid
	}
	url, err := Normalize("https://" + address)
	if err == nil && IsLoopback(url) {
		return Normalize("http://" + address)
	}
	return url, err
}

// mistyped explains why typed was refused, and suggests address, a URL without its scheme, if that is usable.
func mistyped(typed string, cause error, address string) error {
	advice := "type one such as https://example.com"
	if url, err := addScheme(address); err == nil && !strings.Contains(typed, "@") {
		advice = "type " + url
	}
	// In text that does not parse, anything before an @ may be a password.
	if at := strings.LastIndexByte(typed, '@'); at >= 0 {
		typed = "…" + typed[at:]
	}
	return fmt.Errorf("%.100q: %w: %s", typed, cause, advice)
}
