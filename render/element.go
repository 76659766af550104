package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Element is an element of a Driver's page. It lasts as long as its document.
type Element struct {
	driver *Driver
	realm  realm
	number int

	// Origin is that of the element's frame.
	Origin   string `json:"-"`
	Password bool   `json:"password"`
	List     bool   `json:"list"`
	Disabled bool   `json:"disabled"`
}

// Find returns the first element that one of the selectors matches, in any frame, or nil. It does not wait.
func (d *Driver) Find(ctx context.Context, selectors []Selector, hiddenToo bool) (found *Element, err error) {
	err = d.do(ctx, func(ctx context.Context) error {
		for _, selector := range selectors {
			for _, r := range d.load.tab.frameRealms() {
				number := -1
				err := r.call(ctx, &number, "find", selector.parts(), hiddenToo)
				if exception, threw := errors.AsType[*scriptError](err); threw && r.context == 0 {
					return &LoadError{Reason: fmt.Sprintf("Chrome cannot use the selector %q: %s", selector, exception.text)}
				}
				if candidate := (&Element{driver: d, realm: r, number: number, Origin: r.origin}); number >= 0 && candidate.call(ctx, candidate, "describe") == nil {
					found = candidate
					return nil
				}
			}
		}
		return ctx.Err()
	})
	return found, err
}

// Control returns the element that has the given [ControlAttr] in a capture of the present page.
func (d *Driver) Control(ctx context.Context, handle string) (*Element, error) {
	frame, number, _ := strings.Cut(handle, ":")
	id, _ := strconv.ParseInt(frame, 10, 64)
	realms := d.load.tab.frameRealms()
	at := slices.IndexFunc(realms, func(r realm) bool { return int64(r.context) == id })
	if at < 0 {
		return &Element{}, &LoadError{Reason: "the frame that held the element has gone"}
	}
	e := &Element{driver: d, realm: realms[at], Origin: realms[at].origin}
	e.number, _ = strconv.Atoi(number)
	return e, d.do(ctx, func(ctx context.Context) error { return e.call(ctx, e, "describe") })
}

func (e *Element) call(ctx context.Context, result any, command string, args ...any) error {
	return e.realm.call(ctx, result, command, append([]any{e.number}, args...)...)
}

// Click clicks the element with the mouse or, if it is covered or byScript is set, by script.
func (e *Element) Click(ctx context.Context, byScript bool) error {
	return e.driver.act(ctx, func(ctx context.Context) error {
		var reachable bool
		if err := e.call(ctx, &reachable, "reach"); err != nil {
			return err
		}
		if byScript || !reachable {
			return e.call(ctx, nil, "click")
		}
		// Only Chrome knows where an element of another origin's frame lies in the window.
		b := &batch{ctx: ctx, session: e.realm.session}
		object := run(b, runtime.Evaluate, runtime.EvaluateParams{Expression: fmt.Sprintf("%s.element(%d)", agentName, e.number), ContextID: e.realm.context})
		if b.err != nil {
			return b.err
		}
		boxes, err := cdp.Call(ctx, e.realm.session, dom.GetContentQuads, dom.GetContentQuadsParams{ObjectID: object.Result.ObjectID})
		if err != nil || len(boxes.Quads) == 0 {
			return e.call(ctx, nil, "click")
		}
		corners := boxes.Quads[0]
		_, err = chromedp.MouseClickXY((corners[0]+corners[4])/2, (corners[1]+corners[5])/2)(ctx, e.driver.load.tab.target)
		return err
	})
}

// Type types text into the element with real key events, in place of what it holds unless keep is set.
func (e *Element) Type(ctx context.Context, text string, keep bool) error {
	return e.driver.act(ctx, func(ctx context.Context) error {
		var field struct{ Focused, Filled bool }
		if err := e.call(ctx, &field, "focus", keep); err != nil {
			return err
		}
		if !field.Focused {
			return &LoadError{Reason: "the element does not take the keyboard's focus"}
		}
		if field.Filled && !keep {
			text = kb.Backspace + text
		}
		// Another frame can take the focus at any time, and would then be given the rest.
		for i, key := range text {
			if i > 0 {
				if err := e.call(ctx, &field.Focused, "hasFocus"); err != nil || !field.Focused {
					return cmp.Or(ctx.Err(), error(&LoadError{Reason: "the field lost the keyboard's focus during the typing"}))
				}
			}
			if err := e.driver.keys(ctx, string(key)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Choose sets a list to the option with that value or label, ticks a box, or sets a hidden field.
func (e *Element) Choose(ctx context.Context, value string) error {
	return e.attempt(ctx, "the list has no such option", "choose", value)
}

// Submit submits the form that the element is, or is in.
func (e *Element) Submit(ctx context.Context) error {
	return e.attempt(ctx, "the element is in no form", "submit")
}

// attempt runs a command that answers whether it could do its job.
func (e *Element) attempt(ctx context.Context, refusal, command string, args ...any) error {
	return e.driver.act(ctx, func(ctx context.Context) error {
		var done bool
		if err := e.call(ctx, &done, command, args...); err != nil || done {
			return err
		}
		return &LoadError{Reason: refusal}
	})
}

// Press presses a key, named as [IsKey] says, in the element that has the focus.
func (d *Driver) Press(ctx context.Context, name string) error {
	key, known := keyNamed(name)
	if !known {
		return &LoadError{Reason: fmt.Sprintf("there is no key %q", name)}
	}
	if strings.EqualFold(name, "Enter") {
		key = '\r'
	}
	return d.act(ctx, func(ctx context.Context) error { return d.keys(ctx, string(key)) })
}

func (d *Driver) keys(ctx context.Context, text string) error {
	_, err := chromedp.KeyEvent(text)(ctx, d.load.tab.target)
	return err
}
