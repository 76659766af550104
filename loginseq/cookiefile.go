package loginseq

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"github.com/rendex/rendex/render"
)

// CookieFile is what was taken from a file of cookies.
type CookieFile struct {
	State render.Snapshot
	// Expired, Foreign and Invalid count the cookies that were skipped. Foreign ones are for other sites.
	Expired, Foreign, Invalid int

	// sites is nil if every site is wanted.
	sites map[string]bool
}

// fileCookie is a cookie as JSON files have it.
type fileCookie struct {
	Name, Value, Domain, Path string
	// Expires is in Unix seconds. It is not above zero for a session cookie. Browser extensions call it ExpirationDate,
	// and Selenium calls it Expiry.
	Expires, ExpirationDate, Expiry float64
	HTTPOnly, Secure                bool
	SameSite                        string
	// HostOnly is given by browser extensions. Elsewhere a dot before the domain says that it is false.
	HostOnly *bool
}

var (
	blanks = regexp.MustCompile(`[ \t]+`)
	// listStart tells a JSON list from a line for an IPv6 address.
	listStart = regexp.MustCompile(`^\[\s*[{\]]`)
)

// ParseCookieFile reads Netscape's cookies.txt, Playwright's storage state or a JSON list of cookies. It keeps what
// belongs to the registrable domains of the given URLs, or everything if there are none. An error never quotes it.
func ParseCookieFile(data []byte, siteURLs []string) (*CookieFile, error) {
	f := &CookieFile{State: *NewSession().Snapshot()}
	if len(siteURLs) > 0 {
		f.sites = map[string]bool{}
	}
	for _, address := range siteURLs {
		if u, err := url.Parse(address); err == nil {
			f.sites[siteOf(render.CookieHost(u))] = true
		}
	}

	text, err := decodeText(data)
	switch start := strings.TrimSpace(text); {
	case err != nil:
	case strings.HasPrefix(start, "{"):
		err = f.readStorageState(text)
	case listStart.MatchString(start):
		err = f.readList(text)
	default:
		err = f.readNetscape(text)
	}
	if err == nil && len(f.State.Cookies) > mostCookies {
		err = fmt.Errorf("it has %d cookies to import, and a source keeps %d: export fewer", len(f.State.Cookies), mostCookies)
	}
	return f, err
}

var errNotCookies = errors.New("it is not a Netscape cookies.txt, with tabs between its fields, nor a JSON list of cookies " +
	"or a Playwright storage state: export one of those")

func (f *CookieFile) readNetscape(text string) error {
	const httpOnlyMark = "#HttpOnly_"
	read, unread := 0, 0
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = unquoteCells(strings.TrimLeftFunc(line, unicode.IsSpace))
		httpOnly := len(line) > len(httpOnlyMark) && strings.EqualFold(line[:len(httpOnlyMark)], httpOnlyMark)
		if httpOnly {
			line = line[len(httpOnlyMark):]
		} else if line == "" || line[0] == '#' {
			continue
		}
		// Only tabs can show an empty field, but a file that was pasted or aligned has spaces or runs of tabs.
		c, ok := netscapeCookie(strings.SplitN(line, "\t", netscapeFields))
		if !ok {
			c, ok = netscapeCookie(blanks.Split(line, netscapeFields))
		}
		if !ok {
			unread++
			continue
		}
		read++
		c.HTTPOnly = httpOnly
		f.add(c)
	}
	f.Invalid += unread
	if read == 0 && unread > 0 {
		return errNotCookies
	}
	return nil
}

// quotedCell matches a last cell whose own quotation marks a spreadsheet has doubled.
var quotedCell = regexp.MustCompile(`\t"[^"\t]*(""[^"\t]*)+"\s*$`)

// unquoteCells undoes a spreadsheet's quotation marks, which it puts around every cell or around those that have any.
// Others are part of a value.
func unquoteCells(line string) string {
	if !strings.HasPrefix(line, `"`) && !quotedCell.MatchString(line) {
		return line
	}
	row := csv.NewReader(strings.NewReader(line))
	row.Comma, row.LazyQuotes = '\t', true
	cells, _ := row.Read() // with lazy quotes, any line is a row
	return strings.Join(cells, "\t")
}

// netscapeFields are the domain, whether subdomains count, the path, secure, the expiry, the name and the value.
const netscapeFields = 7

func netscapeCookie(fields []string) (fileCookie, bool) {
	if len(fields) < netscapeFields-1 {
		return fileCookie{}, false
	}
	fields = append(fields, "") // an editor may have removed the tab before an empty value
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	subdomains, badFlag := strconv.ParseBool(fields[1])
	secure, badSecure := strconv.ParseBool(fields[3])
	expires, badExpiry := strconv.ParseFloat(cmp.Or(fields[4], "0"), 64)
	c := fileCookie{Domain: fields[0], Path: fields[2], Secure: secure, Expires: expires, Name: fields[5], Value: fields[6]}
	if subdomains {
		c.Domain = "." + strings.TrimPrefix(c.Domain, ".")
	}
	return c, cmp.Or(badFlag, badSecure, badExpiry) == nil
}

func (f *CookieFile) readList(text string) error {
	var cookies []fileCookie
	if err := json.Unmarshal([]byte(text), &cookies); err != nil {
		return explainJSON(text, err)
	}
	for _, c := range cookies {
		f.add(c)
	}
	return nil
}

func (f *CookieFile) readStorageState(text string) error {
	var state struct {
		Cookies []fileCookie
		Origins []struct {
			Origin       string
			LocalStorage []struct{ Name, Value string }
		}
	}
	if err := json.Unmarshal([]byte(text), &state); err != nil {
		return explainJSON(text, err)
	}
	if state.Cookies == nil && state.Origins == nil {
		return errNotCookies
	}
	for _, c := range state.Cookies {
		f.add(c)
	}
	for _, saved := range state.Origins {
		u, err := url.Parse(strings.ToLower(saved.Origin))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || !f.wants(render.CookieHost(u)) || len(saved.LocalStorage) == 0 {
			continue
		}
		items := render.WebStorage{Local: map[string]string{}}
		for _, item := range saved.LocalStorage {
			items.Local[item.Name] = item.Value
		}
		f.State.Storage[u.Scheme+"://"+u.Host] = items
	}
	return nil
}

func (f *CookieFile) wants(domain string) bool { return f.sites == nil || f.sites[siteOf(domain)] }

// add takes a cookie as if its own host had set it.
func (f *CookieFile) add(c fileCookie) {
	c.Expires = cmp.Or(c.Expires, c.ExpirationDate, c.Expiry)
	if c.SameSite == "no_restriction" { // as browser extensions spell it
		c.SameSite = "None"
	}
	host, subdomains := strings.CutPrefix(c.Domain, ".")
	u := &url.URL{Scheme: "https", Host: host}
	line := c.Name + "=" + c.Value + "; Path=" + c.Path + "; SameSite=" + c.SameSite
	if subdomains || (c.HostOnly != nil && !*c.HostOnly) {
		line += "; Domain=" + render.CookieHost(u)
	}
	now := time.Now()
	key, cookie, ok := parseCookie(u, line, now)
	cookie.Secure, cookie.HTTPOnly = c.Secure, c.HTTPOnly
	if cookie.SameSite == "None" && !c.Secure {
		cookie.SameSite = "" // Firefox and WebKit say None of a cookie that names none, and Chrome would refuse it
	}
	if c.Expires > 0 {
		cookie.Expires = time.Unix(int64(min(c.Expires, float64(now.Add(longestLife).Unix()))), 0)
	}

	switch {
	case !ok || host == "" || !httpguts.ValidHostHeader(host) || !httpguts.ValidHeaderFieldValue(line) ||
		strings.Contains(c.Name+c.Value+c.Path, ";") || strings.Contains(c.Name, "="):
		f.Invalid++
	case !f.wants(key.Domain):
		f.Foreign++
	case c.Expires > 0 && !cookie.Expires.After(now):
		f.Expired++
	default:
		f.State.Cookies[key] = cookie
	}
}
