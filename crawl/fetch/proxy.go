package fetch

import (
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// parseProxy returns a URL that has a port, or nil if there is no proxy.
func parseProxy(typed string) (*url.URL, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return nil, nil
	}
	// The parser's own error would repeat the password.
	invalid := errors.New("proxy must be an http, https, socks5 or socks5h URL such as http://user:password@proxy.example.com:3128, " +
		"with any special characters of the password percent-encoded")
	u, err := url.Parse(typed)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, invalid
	}
	port, known := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[u.Scheme]
	if u.Port() != "" {
		port = u.Port()
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || !known {
		return nil, invalid
	}
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: net.JoinHostPort(u.Hostname(), port)}, nil
}
