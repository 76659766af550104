package loginseq

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rendex/rendex/render"
)

// The values of a step or a form parameter that stand for the source's credentials.
const (
	UsernameValue = "$username"
	PasswordValue = "$password"
	CodeValue     = "$totp"
)

// Step is one step of a login sequence. It does exactly one thing.
//
// A field that names an element holds alternatives, of which the first that matches is used. [render.Selector] gives
// their syntax. A URL pattern matches anywhere in the URL, and a * in it matches anything.
type Step struct {
	// Name is shown in reports, in place of a description of the step.
	Name string `mapstructure:"name" json:"name,omitempty"`

	// Goto opens a URL, which may be relative to the page.
	Goto  string            `mapstructure:"goto" json:"goto,omitempty"`
	Click []render.Selector `mapstructure:"click" json:"click,omitempty"`
	// Fill empties a field and types Value into it.
	Fill []render.Selector `mapstructure:"fill" json:"fill,omitempty"`
	// Select chooses the option whose value or label is Value.
	Select []render.Selector `mapstructure:"select" json:"select,omitempty"`
	// Submit submits the form that an element is, or is in.
	Submit []render.Selector `mapstructure:"submit" json:"submit,omitempty"`
	// Press presses a key, named as in KeyboardEvent.key: Enter, Tab, Escape or a character.
	Press string `mapstructure:"press" json:"press,omitempty"`
	// Evaluate runs JavaScript in the top frame, and waits for the promise that it gives.
	Evaluate string `mapstructure:"evaluate" json:"evaluate,omitempty"`

	Wait     time.Duration     `mapstructure:"wait" json:"wait,omitempty"`
	WaitFor  []render.Selector `mapstructure:"wait_for" json:"wait_for,omitempty"`
	WaitText string            `mapstructure:"wait_for_text" json:"wait_for_text,omitempty"`
	WaitURL  string            `mapstructure:"wait_for_url" json:"wait_for_url,omitempty"`
	// Assert fails the login unless the settled page meets the condition.
	Assert Condition `mapstructure:"assert" json:"assert,omitzero"`
	// Steps makes the step a group, whose members are run in turn. Its If is judged once, before the first of them.
	Steps []Step `mapstructure:"steps" json:"steps,omitempty"`

	// Value is for Fill and Select.
	Value string `mapstructure:"value" json:"-" secret:"true"`
	// Append makes Fill keep what the field holds.
	Append bool `mapstructure:"append" json:"append,omitempty"`
	// Force makes Click work by script, on an element that may be hidden or covered.
	Force bool `mapstructure:"force" json:"force,omitempty"`
	// In is the element that Press focuses first. Without it, the key goes to the element that has the focus.
	In []render.Selector `mapstructure:"in" json:"in,omitempty"`

	// If skips the step unless the settled page meets the condition.
	If Condition `mapstructure:"if" json:"if,omitzero"`
	// Optional skips the step if the settled page lacks its element.
	Optional bool `mapstructure:"optional" json:"optional,omitempty"`
	// Timeout limits the wait for the step's element, text or URL. Zero means 15 seconds, or none if it is optional.
	Timeout time.Duration `mapstructure:"timeout" json:"timeout,omitempty"`
}

// Condition is met by a page that meets each of its parts.
type Condition struct {
	// URL holds patterns, which must all match.
	URL []string `mapstructure:"url" json:"url,omitempty"`
	// Text holds texts that must all be displayed, in any letter case.
	Text []string `mapstructure:"text" json:"text,omitempty"`
	// Selector holds alternatives, of which one must be displayed.
	Selector []render.Selector `mapstructure:"selector" json:"selector,omitempty"`
}

// IsZero tells whether the condition asks for nothing.
func (c Condition) IsZero() bool {
	return len(c.URL)+len(c.Text)+len(c.Selector) == 0
}

func (c Condition) String() string {
	var parts []string
	for _, pattern := range c.URL {
		parts = append(parts, "the URL "+pattern)
	}
	for _, text := range c.Text {
		parts = append(parts, fmt.Sprintf("the text %q", text))
	}
	if len(c.Selector) > 0 {
		parts = append(parts, alternatives(c.Selector))
	}
	return strings.Join(parts, " and ")
}

func alternatives(selectors []render.Selector) string {
	names := make([]string, len(selectors))
	for i, selector := range selectors {
		names[i] = string(selector)
	}
	return strings.Join(names, " or ")
}

// actions describes each thing that the step is set to do. A description never holds a value.
func (s Step) actions() (found []string) {
	for _, action := range []struct{ verb, object string }{
		{"go to", s.Goto},
		{"click", alternatives(s.Click)},
		{"fill", alternatives(s.Fill)},
		{"select in", alternatives(s.Select)},
		{"submit", alternatives(s.Submit)},
		{"press", s.Press},
		{"wait for", s.awaited().String()},
		{"assert", s.Assert.String()},
	} {
		if action.object != "" {
			found = append(found, action.verb+" "+action.object)
		}
	}
	if s.Evaluate != "" {
		found = append(found, "evaluate a script")
	}
	if s.Wait != 0 {
		found = append(found, "wait "+s.Wait.String())
	}
	if len(s.Steps) > 0 {
		found = append(found, "run a group of steps")
	}
	return found
}

// awaited returns what the step waits for.
func (s Step) awaited() Condition {
	c := Condition{Selector: s.WaitFor}
	if s.WaitText != "" {
		c.Text = []string{s.WaitText}
	}
	if s.WaitURL != "" {
		c.URL = []string{s.WaitURL}
	}
	return c
}

// String describes the step.
func (s Step) String() string {
	action := strings.Join(s.actions(), " and ")
	if s.Name != "" {
		return s.Name + ": " + action
	}
	return action
}

// Validate reports what makes the step unusable.
func (s Step) Validate() error {
	switch actions := s.actions(); {
	case len(actions) == 0:
		return errors.New("it does nothing: give it one of goto, click, fill, select, submit, press, evaluate, " +
			"wait, wait_for, wait_for_text, wait_for_url and assert")
	case len(actions) > 1:
		return fmt.Errorf("it would both %s and %s: make two steps of it", actions[0], actions[1])
	case s.Value != "" && len(s.Fill)+len(s.Select) == 0:
		return errors.New("it has a value, which only fill and select use")
	case len(s.In) > 0 && s.Press == "":
		return errors.New("it has in, which only press uses")
	case s.Wait < 0 || s.Timeout < 0:
		return errors.New("its time is negative")
	case s.Press != "" && !render.IsKey(s.Press):
		return fmt.Errorf("there is no key %q: use a name such as Enter, Tab or Escape, or one character", s.Press)
	}
	for _, selectors := range [][]render.Selector{s.Click, s.Fill, s.Select, s.Submit, s.In, s.WaitFor, s.Assert.Selector, s.If.Selector} {
		for _, selector := range selectors {
			if err := selector.Validate(); err != nil {
				return err
			}
		}
	}
	for i, member := range s.Steps {
		if err := member.Validate(); err != nil {
			return fmt.Errorf("its step %d: %w", i+1, err)
		}
	}
	return nil
}
