package render

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Errors of a Chrome that cannot be started.
var (
	ErrNoChrome = errors.New("this needs Chrome, and none was found: install it (apt install chromium-headless-shell, " +
		"or brew install --cask google-chrome), or give its path with --chrome")
	ErrNoDisplay = errors.New("a visible browser needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set: " +
		"run this on a desktop, over ssh -X or under xvfb-run")
)

// FindChrome returns the path of the browser that a pool with these options would start.
func FindChrome(opts Options) (string, error) {
	if opts.Chrome != "" {
		path, err := exec.LookPath(opts.Chrome)
		if err != nil {
			return "", fmt.Errorf("there is no Chrome at %q: correct the chrome setting, or leave it out to search for one", opts.Chrome)
		}
		if opts.Visible && isHeadlessShell(path) {
			return "", fmt.Errorf("%s cannot open a window: give the path of a full Chrome or Chromium with --chrome", path)
		}
		return path, nil
	}
	for _, name := range candidates(runtime.GOOS) {
		if path, err := exec.LookPath(name); err == nil && (!opts.Visible || !isHeadlessShell(path)) {
			return path, nil
		}
	}
	if opts.Visible {
		return "", errors.New("a visible browser needs a full Chrome or Chromium, and none was found: " +
			"install one (apt install chromium), or give its path with --chrome")
	}
	return "", ErrNoChrome
}

// candidates lists browsers in order of preference. The headless shell renders a page with half the CPU time.
func candidates(goos string) []string {
	names := []string{
		"chromium-headless-shell", "chrome-headless-shell", "headless-shell", "headless_shell",
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
	}
	switch goos {
	case "darwin":
		for _, root := range []string{"/", os.Getenv("HOME")} {
			for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
				names = append(names, filepath.Join(root, "Applications", app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		for _, program := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				if root := os.Getenv(variable); root != "" {
					names = append(names, filepath.Join(root, program))
				}
			}
		}
	default:
		names = append(names, "/opt/google/chrome/chrome", "/snap/bin/chromium", "microsoft-edge")
	}
	return names
}

func isHeadlessShell(path string) bool {
	return strings.Contains(strings.ReplaceAll(filepath.Base(path), "_", "-"), "headless-shell")
}

// CheckDisplay returns [ErrNoDisplay] if no window can be opened.
func CheckDisplay() error {
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return ErrNoDisplay
	}
	return nil
}

// isAddress tells whether the chrome setting names a running browser.
func isAddress(chrome string) bool {
	return strings.Contains(chrome, "://")
}

// checkAddress refuses a running browser on another machine, which could not reach the tabs' proxies.
func checkAddress(chrome string) error {
	if !isAddress(chrome) {
		return nil
	}
	u, err := url.Parse(chrome)
	if err != nil || (u.Scheme != "ws" && u.Scheme != "http") || u.Port() == "" {
		return errors.New("chrome is neither a path nor a DevTools address: use one such as ws://127.0.0.1:9222")
	}
	if u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback() {
		return fmt.Errorf("chrome names a browser on %s: only one on this machine can be used, as ws://127.0.0.1:9222", u.Hostname())
	}
	return nil
}
