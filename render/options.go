package render

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/text/language"
)

// Options are the settings of a Pool. Start from [DefaultOptions].
type Options struct {
	// Chrome is the browser to start, or the ws:// or http:// DevTools address of one that is running on this machine.
	// If it is empty, the headless shell, Chrome or Chromium is looked for.
	Chrome string `mapstructure:"chrome" json:"chrome,omitempty"`
	// Tabs is the most pages rendered at once. Zero sizes the pool from the number of cores.
	Tabs int `mapstructure:"tabs" json:"tabs,omitempty"`

	// Wait is a fixed time to wait after the page has settled. All of the page's timers run during it.
	Wait time.Duration `mapstructure:"wait" json:"wait,omitempty"`
	// WaitFor is a CSS selector that must match, in the document or a shadow root, before the page is captured.
	WaitFor string `mapstructure:"wait_for" json:"wait_for,omitempty"`
	// Click lists CSS selectors of buttons and tabs to click once the page has settled.
	Click []string `mapstructure:"click" json:"click,omitempty"`

	// PageTimeout limits the rendering of one page.
	PageTimeout time.Duration `mapstructure:"page_timeout" json:"page_timeout"`
	// NearTimers is the longest delay of a timer that is waited for. Longer timers never fire.
	NearTimers time.Duration `mapstructure:"near_timers" json:"near_timers"`
	// OpenRequestWait is how long a request that stays open holds a page.
	OpenRequestWait time.Duration `mapstructure:"open_request_wait" json:"open_request_wait"`
	// ScrollLimit is the most batches of content that scrolling and clicking load. Zero turns both off.
	ScrollLimit int `mapstructure:"scroll_limit" json:"scroll_limit"`

	// LoadMedia makes Chrome load every image and paint every page, as it would for a visitor.
	LoadMedia bool `mapstructure:"load_media" json:"load_media,omitempty"`
	// Block lists URL patterns that pages may not request. A * matches anything, and a pattern may match anywhere.
	Block []string `mapstructure:"block" json:"block,omitempty"`
	// AllowTrackers lets pages reach the well-known analytics and advert hosts.
	AllowTrackers bool `mapstructure:"allow_trackers" json:"allow_trackers,omitempty"`

	Viewport Viewport `mapstructure:"viewport" json:"viewport"`
	// Locale is the browser's language, as a BCP 47 tag.
	Locale string `mapstructure:"locale" json:"locale"`
	// UserAgent replaces Chrome's own, if it is set. The crawler sets it to that of its HTTP client.
	UserAgent string `mapstructure:"-" json:"-"`

	// Visible opens real windows, and runs pages on real time.
	Visible bool `mapstructure:"visible" json:"visible,omitempty"`
	// DevTools opens the developer tools beside each visible page.
	DevTools bool `mapstructure:"devtools" json:"devtools,omitempty"`
	// Slow is a pause before each scroll, click and capture, so that a person can follow them.
	Slow time.Duration `mapstructure:"slow" json:"slow,omitempty"`
}

// Viewport is the size of the page's window, in CSS pixels.
type Viewport struct {
	Width  int `mapstructure:"width" json:"width"`
	Height int `mapstructure:"height" json:"height"`
}

const (
	// A tab spends most of a page waiting for the network, so it takes several to keep a core busy.
	tabsPerCore     = 4
	mostDefaultTabs = 32
	mostTabs        = 256
	largestViewport = 16384
)

// DefaultOptions returns the settings that apply when the user gives none.
func DefaultOptions() Options {
	return Options{
		PageTimeout:     30 * time.Second,
		NearTimers:      5 * time.Second,
		OpenRequestWait: 10 * time.Second,
		ScrollLimit:     50,
		Viewport:        Viewport{Width: 1280, Height: 900},
		Locale:          "en-US",
	}
}

// Validate reports the first unusable setting.
func (o Options) Validate() error {
	switch {
	case o.Tabs < 0 || o.Tabs > mostTabs:
		return fmt.Errorf("tabs is %d: use 1 to %d, or 0 to size the pool from the cores", o.Tabs, mostTabs)
	case o.PageTimeout < time.Second:
		return fmt.Errorf("page_timeout is %v: use at least 1s", o.PageTimeout)
	case o.Wait < 0 || o.Slow < 0 || o.NearTimers < 0 || o.ScrollLimit < 0:
		return errors.New("wait, slow, near_timers and scroll_limit cannot be negative")
	case o.OpenRequestWait <= 0:
		return fmt.Errorf("open_request_wait is %v: use a positive time, such as 10s", o.OpenRequestWait)
	case len(o.Click) > 0 && o.ScrollLimit == 0:
		return errors.New("click has no effect while scroll_limit is 0: raise the limit or remove click")
	case min(o.Viewport.Width, o.Viewport.Height) < 1 || max(o.Viewport.Width, o.Viewport.Height) > largestViewport:
		return fmt.Errorf("viewport is %dx%d: use 1 to %d pixels a side", o.Viewport.Width, o.Viewport.Height, largestViewport)
	case o.DevTools && !o.Visible:
		return errors.New("devtools needs a window: add --visible")
	}
	if _, err := language.Parse(o.Locale); err != nil {
		return fmt.Errorf("locale %q is not a language tag: use one such as en-US", o.Locale)
	}
	for _, selector := range o.selectors() {
		if _, err := cascadia.ParseGroup(selector); err != nil {
			return fmt.Errorf("%q in wait_for or click is not a CSS selector: %w", selector, err)
		}
	}
	if _, err := newBlocklist(o); err != nil {
		return err
	}
	return checkAddress(o.Chrome)
}

func (o Options) selectors() []string {
	if o.WaitFor == "" {
		return o.Click
	}
	return append([]string{o.WaitFor}, o.Click...)
}

// poolSize returns how many pages are rendered at once.
func (o Options) poolSize() int {
	switch {
	case o.Tabs > 0:
		return o.Tabs
	case o.Visible:
		return 1
	}
	return min(tabsPerCore*runtime.GOMAXPROCS(0), mostDefaultTabs)
}

// paints tells whether Chrome loads images and produces frames.
func (o Options) paints() bool {
	return o.LoadMedia || o.Visible || isAddress(o.Chrome)
}
