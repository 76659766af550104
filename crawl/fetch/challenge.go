package fetch

import (
	"net/http"
	"slices"
	"strings"

	"github.com/icholy/digest"
)

// offer is one challenge of a WWW-Authenticate header.
type offer struct {
	// scheme and the keys of params are in lower case.
	scheme string
	token  string
	params map[string]string
}

// parseOffers reads WWW-Authenticate as RFC 9110 defines it, where commas part challenges as well as their parameters.
func parseOffers(header http.Header) []offer {
	var offers []offer
	for _, line := range header.Values("WWW-Authenticate") {
		for _, item := range splitList(line) {
			word, rest, _ := strings.Cut(item, " ")
			if rest = strings.TrimSpace(rest); word != "" && !strings.Contains(word, "=") && !strings.HasPrefix(rest, "=") {
				offers, item = append(offers, offer{scheme: strings.ToLower(word), params: map[string]string{}}), rest
			}
			if item == "" || len(offers) == 0 {
				continue
			}
			last := &offers[len(offers)-1]
			if name, value, _ := strings.Cut(item, "="); strings.Trim(value, "=") == "" {
				last.token = item
			} else {
				last.params[strings.ToLower(strings.TrimSpace(name))] = unquote(strings.TrimSpace(value))
			}
		}
	}
	return offers
}

// splitList cuts line at the commas outside quotes, and trims the parts.
func splitList(line string) []string {
	var items []string
	start, quoted := 0, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quoted:
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			items, start = append(items, strings.TrimSpace(line[start:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(line[start:]))
}

func unquote(value string) string {
	value, quoted := strings.CutPrefix(value, `"`)
	if !quoted {
		return value
	}
	var text strings.Builder
	for i := 0; i < len(value) && value[i] != '"'; i++ {
		if value[i] == '\\' && i+1 < len(value) {
			i++
		}
		text.WriteByte(value[i])
	}
	return text.String()
}

// method is a way to authenticate. A greater one is stronger.
type method int

const (
	// methodAtOnce sends the Authorization value that the settings give.
	methodAtOnce method = iota
	methodBasic
	methodDigestMD5
	methodDigestSHA
	// methodNegotiateNTLM is NTLM under the name Negotiate, which is how Windows does without Kerberos.
	methodNegotiateNTLM
	methodNTLM
	methodKerberos
)

// challenge is an offer that can be answered, and how.
type challenge struct {
	method method
	realm  string
	digest *digest.Challenge
	// unasked is set if the server has not made the challenge for this request.
	unasked bool
}

// challengesIn returns the ways to answer a 401, the strongest first.
func challengesIn(header http.Header) []challenge {
	var all []challenge
	for _, o := range parseOffers(header) {
		switch o.scheme {
		case "basic":
			all = append(all, challenge{method: methodBasic, realm: o.params["realm"]})
		case "digest":
			if ch, ok := digestChallenge(o.params); ok {
				all = append(all, ch)
			}
		case "ntlm":
			all = append(all, challenge{method: methodNTLM})
		case "negotiate":
			all = append(all, challenge{method: methodKerberos}, challenge{method: methodNegotiateNTLM})
		}
	}
	slices.SortStableFunc(all, func(a, b challenge) int { return int(b.method - a.method) })
	return slices.CompactFunc(all, func(a, b challenge) bool { return a.method == b.method })
}

func digestChallenge(params map[string]string) (challenge, bool) {
	d := &digest.Challenge{
		Realm:     params["realm"],
		Nonce:     params["nonce"],
		Opaque:    params["opaque"],
		Algorithm: params["algorithm"],
		QOP:       strings.Fields(strings.ReplaceAll(params["qop"], ",", " ")),
		Stale:     strings.EqualFold(params["stale"], "true"),
		Userhash:  strings.EqualFold(params["userhash"], "true"),
	}
	ch := challenge{method: methodDigestMD5, realm: d.Realm, digest: d}
	if strings.HasPrefix(strings.ToUpper(d.Algorithm), "SHA") {
		ch.method = methodDigestSHA
	}
	return ch, digest.CanDigest(d)
}
