package loginseq

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/rendex/rendex/render"
)

type selectorList = []render.Selector

func expectSequence(t *testing.T, text string, want Sequence) {
	t.Helper()
	if got, err := ParseSequence([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\n%#v, want\n%#v", err, got, want)
	}
}

func TestSequenceInAnotherEncodingIsRefused(t *testing.T) {
	_, err := ParseSequence([]byte(`{"steps": [{"type": "click", "selectors": ["text/Best` + "\xe4" + `tigen"]}]}`))
	if err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("got %v", err)
	}
}

func TestACoveoSequence(t *testing.T) {
	const text = `{"name": "sso", "url": "https://id.test/*", "urlContainsValue": "app=wiki", "steps": [
	{"waitDelayInMilliseconds": 500, "actions": [
		{"type": "Clear", "elementIdentifier": {"identifier": "form:who", "type": "Username", "findType": "Id"}},
		{"type": "SendKeys", "value": "ignored", "elementIdentifier": {"identifier": "who", "type": "Username", "findType": "Name"}},
		{"type": "SendKeys", "value": "@corp", "elementIdentifier": {"identifier": "input", "type": "Default", "findType": "TagName"}},
		{"type": "JavaScriptClick", "elementIdentifier": {"identifier": "btn next", "findtype": "classname"}}]},
	{"name": "secret", "pageContainsValue": "Password", "waitDelayInMilliseconds": 20, "actions": [
		{"type": "SendKeys", "elementIdentifier": {"identifier": "#pw", "type": "Password", "findType": "CssSelector"}},
		{"type": "PressSpace"}, {"type": "PressKey", "value": "Escape"}, {"type": "PressEnter", "waitDelayInMilliseconds": 7},
		{"type": "Submit", "elementIdentifier": {"identifier": "//form", "findType": "XPath"}}]}]}`
	want := Sequence{If: Condition{URL: []string{"https://id.test/*", "app=wiki"}}, Steps: []Step{
		{Wait: 500 * time.Millisecond},
		{Fill: selectorList{`[id="form:who"]`}},
		{Fill: selectorList{`[name="who"]`}, Value: UsernameValue},
		{Fill: selectorList{"input"}, Value: "@corp", Append: true},
		{Click: selectorList{`[class~="btn"][class~="next"]`}, Force: true},
		{Wait: 20 * time.Millisecond},
		{Name: "secret", If: Condition{Text: []string{"Password"}}, Steps: []Step{
			{Name: "secret", Fill: selectorList{"#pw"}, Value: PasswordValue},
			{Name: "secret", Press: "Space"},
			{Name: "secret", Press: "Escape"},
			{Wait: 7 * time.Millisecond},
			{Name: "secret", Press: "Enter"},
			{Name: "secret", Submit: selectorList{"xpath=//form"}},
		}},
	}}
	quoted, _ := json.Marshal(text)
	for _, form := range []string{text, string(quoted), "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		expectSequence(t, form, want)
	}
}

func TestAnyIdBecomesASelectorThatFindsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.StringMatching(`([ -~ü\n]|>>>){1,12}`).Draw(t, "id")
		found, _ := coveoElement{Identifier: id, FindType: "Id"}.selectors()
		element := &html.Node{Type: html.ElementNode, Data: "input", Attr: []html.Attribute{{Key: "id", Val: id}}}
		if err := found[0].Validate(); err != nil || !cascadia.MustCompile(string(found[0])).Match(element) {
			t.Fatalf("%s: %v", found[0], err)
		}
	})
}

func TestARecording(t *testing.T) {
	expectSequence(t, `{"title": "Sign in", "timeout": 5000, "steps": [
	{"type": "setViewport", "width": 900, "height": 700},
	{"type": "navigate", "url": "chrome://newtab/"},
	{"type": "navigate", "url": "https://a.test/login", "assertedEvents": [{"type": "navigation", "url": "https://id.test/?state=1"}]},
	{"type": "change", "value": "ann", "selectors": [["aria/Who[role=\"textbox\"]"], ["#a"], ["xpath///*[@id=\"a\"]"], ["pierce/#a"], ["text/ann"]]},
	{"type": "keyDown", "key": "Tab"}, {"type": "keyUp", "key": "Tab"},
	{"type": "change", "value": "hun", "frame": [0], "selectors": [["x-form", "#password"]]},
	{"type": "keyDown", "key": "Shift"}, {"type": "keyDown", "key": "T"},
	{"type": "change", "value": "hunTer2", "selectors": [["x-form", "#password"]]},
	{"type": "doubleClick", "selectors": [["x-form", "#password"], ["text/hunTer2"]]},
	{"type": "change", "value": "de", "selectors": ["form > select.language"]},
	{"type": "hover", "selectors": ["a"]}, {"type": "scroll", "y": 9}, {"type": "click", "button": "secondary", "selectors": ["a"]},
	{"type": "click", "offsetX": 1, "selectors": [["aria/Go", "aria/[role=\"image\"]"], ["::broken("], ["text/Go"]]},
	{"type": "waitForElement", "timeout": 60000, "selectors": [".home"]},
	{"type": "waitForElement", "operator": "==", "count": 0, "selectors": [".spinner"]},
	{"type": "waitForExpression", "expression": "window.ready;"},
	{"type": "close"}]}`, Sequence{Steps: []Step{
		{Goto: "https://a.test/login"},
		{Fill: selectorList{"label=Who", "#a", `xpath=//*[@id="a"]`}, Value: UsernameValue},
		{Press: "Tab"},
		{Fill: selectorList{"x-form >>> #password"}, Value: PasswordValue},
		{Click: selectorList{"x-form >>> #password"}},
		{Select: selectorList{"form > select.language"}, Value: "de"},
		{Click: selectorList{"label=Go", "text=Go"}},
		{WaitFor: selectorList{".home"}, Timeout: time.Minute},
		{Evaluate: fmt.Sprintf(pollScript, "window.ready")},
	}})
}

func TestTheCredentialsOfARecordingAreFound(t *testing.T) {
	for fields, want := range map[string]string{
		"#username= | #password= | #otp=":                               "$username $password $totp",
		"#i0116=ann | #i0118,aria/Enter the password=x | #c=123456":     "$username $password $totp",
		"#user_email=ann | #user_domain=corp | #user_password=x":        "$username corp $password",
		"#company=acme | #a=ann | #pw=x | aria/One-time password=":      "acme $username $password $totp",
		"#password-form > input=ann | #password-form #pwd=x":            "$username $password",
		"#a=an | #pass=x | #a=ann | #b=1 | #pass=y":                     "$username $password $username 1 $password",
		"#pass=x | #email=ann":                                          "$password $username",
		"aria/Passwort=123456":                                          "$password",
		"#a=ann | #b=$password | #passport=X1":                          "$username $password X1",
		"#compass=ann | #footprint=7 | #pin=1 | #login=$username | #c=": "ann 7 $password $username ",
	} {
		var steps []recordedStep
		for field := range strings.SplitSeq(fields, " | ") {
			selectors, value, _ := strings.Cut(field, "=")
			step := recordedStep{Type: "change", Value: value}
			for selector := range strings.SplitSeq(selectors, ",") {
				step.Selectors = append(step.Selectors, recordedSelector{selector})
			}
			steps = append(steps, step)
		}
		text, _ := json.Marshal(recording{Steps: steps})
		sequence, err := ParseSequence(text)
		var got []string
		for _, step := range sequence.Steps {
			got = append(got, step.Value)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v; want %s", fields, got, err, want)
		}
	}
}

func TestMistakesInASequenceAreNamedUnquoted(t *testing.T) {
	action := func(text string) string { return `{"steps": [{"actions": [{"value": "31337", ` + text + `}]}]}` }
	for text, want := range map[string]string{
		"":                                    "line 1 is not valid JSON",
		"const puppeteer = 31337":             "as JSON",
		`[31337]`:                             "the file cannot be a JSON array",
		`{"steps": []}`:                       `no "steps"`,
		`{"steps": [{"type": "scroll"}]}`:     "none of its steps",
		`{"steps": [{"type": "customStep"}]}`: `step 1: the type "customStep"`,
		`{"steps": [{"type": "click"}]}`:      "no usable selector",
		`{"steps": [{"type": "change", "value": 31337}]}`:                                        "cannot be a JSON number",
		`{"steps": [{"type": "change", "value": "31337", "selectors": ["#b"]}]}`:                 `"$password"`,
		action(`"type": "Click", "iframe": 1`):                                                   `the key "iframe" is not known`,
		action(`"type": "Hover"`):                                                                `step 1: action 1: the type "Hover"`,
		action(`"type": "SendKeys"`):                                                             "needs an elementIdentifier",
		action(`"type": "PressKey"`):                                                             "names no key",
		action(`"type": "PressTab", "waitDelayInMilliseconds": -1`):                              "negative",
		action(`"type": "Click", "elementIdentifier": {"identifier": "a"}`):                      "findType",
		action(`"type": "Click", "elementIdentifier": {"identifier": "[", "findType": "XPath"}`): "not a valid selector",
	} {
		if _, err := ParseSequence([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "31337") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
