package loginseq

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rendex/rendex/render"
)

// recording is a UserFlow of puppeteer/replay's schema, with the keys that matter to a login.
//
// A step's assertedEvents and frame need no counterpart: every step waits for its element, and looks in every frame.
type recording struct {
	Timeout milliseconds
	Steps   []recordedStep
}

type recordedStep struct {
	Type, URL, Key, Value, Expression string
	Button                            string
	Selectors                         []recordedSelector
	Timeout                           milliseconds
	// Operator, Count and Visible are for waitForElement.
	Operator string
	Count    *int
	Visible  *bool
}

// recordedSelector is an element's selector, after those of its ancestors.
type recordedSelector []string

func (s *recordedSelector) UnmarshalJSON(data []byte) error {
	var single string
	if json.Unmarshal(data, &single) == nil {
		*s = recordedSelector{single}
		return nil
	}
	if json.Unmarshal(data, (*[]string)(s)) != nil {
		return errors.New("a selector is neither a string nor a list of strings: export the recording again")
	}
	return nil
}

// ariaRole matches the [role="button"] of an ARIA selector.
var ariaRole = regexp.MustCompile(`\[role=["'][^"']*["']\]`)

func parseRecording(text string) (Sequence, error) {
	var written recording
	if err := json.Unmarshal([]byte(text), &written); err != nil {
		return Sequence{}, explainJSON(text, err)
	}
	if len(written.Steps) > mostRecordedSteps {
		return Sequence{}, fmt.Errorf("it has over %d steps: record only the login", mostRecordedSteps)
	}
	var steps []Step
	for i, recorded := range written.Steps {
		step, replayed, err := recorded.step()
		if replayed && err == nil {
			// The Recorder's own default, which it writes out, is too short for a machine that is busy crawling.
			if timeout := cmp.Or(recorded.Timeout, written.Timeout); timeout > recorderTimeout {
				step.Timeout = timeout.duration()
			}
			steps, err = appendValid(steps, step)
		}
		if err != nil {
			return Sequence{}, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	steps = withoutRetyping(steps)
	return Sequence{Steps: steps}, markCredentials(steps)
}

const (
	recorderTimeout   milliseconds = 5000
	mostRecordedSteps int          = 1000
)

// step returns false for a step that has no bearing on a login.
func (r recordedStep) step() (step Step, replayed bool, err error) {
	element := r.selectors()
	switch r.Type {
	case "setViewport", "scroll", "hover", "close", "keyUp", "emulateNetworkConditions":
		return step, false, nil
	case "navigate":
		// A recording that began in a new tab first goes to chrome://newtab.
		return Step{Goto: r.URL}, strings.HasPrefix(r.URL, "http"), nil
	case "keyDown":
		// What the other keys did is in a change, and they would spell out parts of the password.
		return Step{Press: r.Key}, slices.Contains([]string{"Enter", "NumpadEnter", "Tab", "Escape"}, r.Key), nil
	case "waitForExpression":
		return Step{Evaluate: fmt.Sprintf(pollScript, strings.TrimRight(r.Expression, "; \n"))}, true, nil
	case "waitForElement":
		step, replayed = Step{WaitFor: element}, r.awaitsPresence()
	case "click", "doubleClick":
		step, replayed = Step{Click: element}, r.Button == "" || r.Button == "primary"
	case "change":
		step, replayed = Step{Fill: element, Value: r.Value}, true
		if selectTag.MatchString(describe(element)) {
			step.Fill, step.Select = nil, element
		}
	default:
		return step, false, fmt.Errorf("the type %.40q cannot be replayed: remove the step", r.Type)
	}
	if replayed && len(element) == 0 {
		err = fmt.Errorf("this %s has no usable selector: record it again with CSS selectors on", r.Type)
	}
	return step, replayed, err
}

const pollScript = "(async () => { while (!await (%s\n)) await new Promise(resolve => setTimeout(resolve, 50)) })()"

func (r recordedStep) awaitsPresence() bool {
	return r.Operator != "<=" && (r.Count == nil || *r.Count > 0) && (r.Visible == nil || *r.Visible)
}

// selectors returns the valid alternatives, in the recorded order.
func (r recordedStep) selectors() (found []render.Selector) {
	for _, chain := range r.Selectors {
		parts := make([]string, len(chain))
		for i, part := range chain {
			parts[i] = selectorPart(part)
		}
		// The role of what was hit inside a named element, such as a button's icon, adds nothing.
		if last := len(parts) - 1; last > 0 && parts[last] == "label=" {
			parts = parts[:last]
		}
		selector := render.Selector(strings.Join(parts, " >>> "))
		if selector.Validate() == nil && !slices.Contains(found, selector) {
			found = append(found, selector)
		}
	}
	// The Recorder gives a field's content as its text, and so puts what was typed into a selector.
	if r.Type == "change" {
		found = slices.DeleteFunc(found, isText)
	}
	return found
}

func selectorPart(part string) string {
	switch kind, query, _ := strings.Cut(part, "/"); kind {
	case "aria":
		return "label=" + strings.TrimSpace(ariaRole.ReplaceAllString(query, ""))
	case "text", "xpath":
		return kind + "=" + query
	case "pierce":
		return query
	}
	return part
}

func isText(s render.Selector) bool {
	return strings.HasPrefix(string(s), "text=") || strings.Contains(string(s), ">>> text=")
}

// These match the selectors of a field, in lower case and one a line.
var (
	selectTag     = regexp.MustCompile(`(?m)^select([.#:\[].*)?$`)
	codeField     = regexp.MustCompile(`(^|[^a-z])t?otp|otc\b|2fa|mfa|one.?time|two.?factor|(verification|security|auth\w*|sms|app|digit).?code|(label=|#)code$`)
	passwordField = regexp.MustCompile(`passw|passphrase|passcode|pwd|(^|[^a-z])(pass|pw|pin)([^a-z]|$)|kennwort|mot de passe|contraseña|senha|wachtwoord|пароль|パスワード|密码`)
	usernameField = regexp.MustCompile(`e-?mail|(user|login).?(name|id)|[=#"'_-](user|login|account|identifier)["'\]]*$`)
	oneTimeCode   = regexp.MustCompile(`^\d{6,8}$`)
)

// describe keeps only the end of each selector, since the rest names the form, as in #password-login > input.
func describe(element []render.Selector) string {
	var ends []string
	for _, selector := range element {
		end := strings.ToLower(string(selector))
		end = strings.TrimSpace(end[strings.LastIndex(end, ">")+1:])
		switch {
		case strings.HasPrefix(end, "xpath="):
			end = end[strings.LastIndex(end, "/")+1:]
		case !strings.HasPrefix(end, "label=") && !strings.HasSuffix(end, "]"):
			end = end[strings.LastIndex(end, " ")+1:]
		}
		ends = append(ends, end)
	}
	return strings.Join(ends, "\n")
}

func sameElement(a, b []render.Selector) bool {
	// Two fields may share a label, but not all of their other selectors.
	return len(a) > 0 && slices.Equal(a, b)
}

// withoutRetyping keeps only the last of a row of changes to one field, which the Recorder makes at each special key. It
// also takes the typed text out of the selectors of clicks on a field.
func withoutRetyping(steps []Step) (kept []Step) {
	for _, step := range steps {
		if plain := slices.DeleteFunc(slices.Clone(step.Click), isText); slices.ContainsFunc(steps, func(other Step) bool {
			return sameElement(plain, other.Fill)
		}) {
			step.Click = plain
		}
		if last := len(kept) - 1; last >= 0 && sameElement(kept[last].Fill, step.Fill) {
			kept = kept[:last]
		}
		kept = append(kept, step)
	}
	return kept
}

// markCredentials replaces what was typed as the username, the password and the one-time code. It goes by the fields, so
// the values may have been deleted from the file. A value that is a placeholder already stays, and settles that role.
func markCredentials(steps []Step) error {
	var fills []*Step
	for i := range steps {
		if steps[i].Fill != nil {
			fills = append(fills, &steps[i])
		}
	}
	first := func(value string) int { return slices.IndexFunc(fills, func(s *Step) bool { return s.Value == value }) }
	mark := func(value string, among []*Step, is func(*Step) bool) {
		if first(value) >= 0 {
			return
		}
		for _, step := range among {
			if isPlaceholder(step.Value) || !is(step) {
				continue
			}
			for _, other := range fills { // the user may have come back to the field
				if sameElement(other.Fill, step.Fill) && !isPlaceholder(other.Value) {
					other.Value = value
				}
			}
		}
	}
	named := func(pattern *regexp.Regexp) func(*Step) bool {
		return func(s *Step) bool {
			return slices.ContainsFunc(strings.Split(describe(s.Fill), "\n"), pattern.MatchString)
		}
	}

	mark(CodeValue, fills, named(codeField)) // first, for a field named "one-time password"
	mark(PasswordValue, fills, func(s *Step) bool { return named(passwordField)(s) && !named(usernameField)(s) })
	mark(PasswordValue, fills, named(passwordField))
	password := first(PasswordValue)
	if password < 0 {
		if len(fills) == 0 || first(UsernameValue) >= 0 { // a login that has no password
			return nil
		}
		return errors.New(`none of its fields is named like a password: set that step's "value" to "` + PasswordValue + `"`)
	}
	mark(CodeValue, fills[password:], func(s *Step) bool { return oneTimeCode.MatchString(s.Value) })
	mark(UsernameValue, fills[:password], named(usernameField))
	mark(UsernameValue, fills[:password], func(s *Step) bool { return s == fills[password-1] })
	mark(UsernameValue, fills[password:], named(usernameField))
	return nil
}

func isPlaceholder(value string) bool {
	return value == UsernameValue || value == PasswordValue || value == CodeValue
}
