package render

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
)

// State owns the cookies and web storage that a pool's tabs share. A tab is brought up to date before each page, and
// reports afterwards what the page's scripts changed. Cookies that servers set are seen by the pool's transport.
type State interface {
	// Snapshot returns the present state. It returns the same pointer until the state changes.
	Snapshot() *Snapshot
	// Merge takes in the differences between before and after. A nil Cookies, or an origin that Storage lacks, means
	// that the page left those alone.
	Merge(before, after *Snapshot)
}

// Snapshot is a state at one moment. It is not changed once made.
type Snapshot struct {
	Cookies map[CookieKey]Cookie
	// Storage is keyed by origin.
	Storage map[string]WebStorage
}

// WebStorage is one origin's localStorage and sessionStorage.
type WebStorage struct {
	Local   map[string]string `json:"local"`
	Session map[string]string `json:"session"`
}

// Equal tells whether both hold the same items.
func (s WebStorage) Equal(other WebStorage) bool {
	return maps.Equal(s.Local, other.Local) && maps.Equal(s.Session, other.Session)
}

// stateless is a State that stays empty.
type stateless struct{ empty Snapshot }

func (s *stateless) Snapshot() *Snapshot  { return &s.empty }
func (s *stateless) Merge(_, _ *Snapshot) {}

// catchUp gives the tab the pool's present state.
func (t *tab) catchUp(ctx context.Context) error {
	had, now := t.snapshot, t.pool.state.Snapshot()
	t.snapshot = now
	if t.proxy.passedCookies() || t.wroteCookies || (had != now && !maps.Equal(had.Cookies, now.Cookies)) {
		t.wroteCookies = false
		if err := t.writeCookies(ctx, now.Cookies); err != nil {
			return err
		}
	}
	if had == now {
		return nil
	}
	origins := map[string]WebStorage{}
	maps.Copy(origins, had.Storage)
	maps.Copy(origins, now.Storage)
	for origin := range origins {
		if !had.Storage[origin].Equal(now.Storage[origin]) {
			if err := t.showEmpty(ctx, origin); err != nil {
				return err
			}
			if err := t.main().call(ctx, nil, "writeStorage", now.Storage[origin]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tab) writeCookies(ctx context.Context, cookies map[CookieKey]Cookie) error {
	if _, err := cdp.Call(ctx, t.target, network.ClearBrowserCookies, cdp.Empty{}); err != nil || len(cookies) == 0 {
		return err
	}
	params := make([]*network.CookieParam, 0, len(cookies))
	for key, c := range cookies {
		param := &network.CookieParam{
			Name: key.Name, Value: c.Value, Domain: key.Domain, Path: key.Path,
			Secure: c.Secure, HTTPOnly: c.HTTPOnly, SameSite: network.CookieSameSite(c.SameSite),
		}
		if !c.Expires.IsZero() {
			param.Expires = cdp.TimeSinceEpoch(c.Expires.Unix())
		}
		params = append(params, param)
	}
	if _, err := cdp.Call(ctx, t.target, network.SetCookies, network.SetCookiesParams{Cookies: params}); err == nil {
		return nil
	}
	// One cookie that Chrome finds invalid fails them all, so each is tried alone.
	for _, param := range params {
		_, _ = cdp.Call(ctx, t.target, network.SetCookies, network.SetCookiesParams{Cookies: []*network.CookieParam{param}})
	}
	return ctx.Err()
}

func (t *tab) readCookies(ctx context.Context) (map[CookieKey]Cookie, error) {
	c := chromedp.FromContext(t.ctx)
	found, err := cdp.Call(ctx, c.Browser, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: c.BrowserContextID})
	cookies := make(map[CookieKey]Cookie, len(found.Cookies))
	for _, c := range found.Cookies {
		cookie := Cookie{Value: c.Value, Secure: c.Secure, HTTPOnly: c.HTTPOnly, SameSite: string(c.SameSite)}
		if !c.Session {
			cookie.Expires = time.Unix(int64(c.Expires), 0)
		}
		cookies[CookieKey{Domain: c.Domain, Path: c.Path, Name: c.Name}] = cookie
	}
	return cookies, err
}

// showEmpty loads an empty document of an origin, as only such a one can reach that origin's storage.
func (t *tab) showEmpty(ctx context.Context, origin string) error {
	u, err := url.Parse(origin + "/")
	if err != nil {
		return &LoadError{Reason: "the saved storage names an invalid origin"}
	}
	return t.navigate(ctx, u, &Document{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}})
}
