package configs

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestMistakesGetOneLine(t *testing.T) {
	const source = "sources:\n  - urls: a.example\n"
	for text, want := range map[string]string{
		"\nwiat: 5s":                       `rendex.yaml:2: unknown key "wiat": did you mean wait?`,
		source + "    waitFor: main":       `rendex.yaml:3: unknown key "waitFor": did you mean wait_for?`,
		"timeout: 5s":                      "_timeout?",
		"source: []":                       "did you mean sources?",
		"sources:\n- url: a.example":       "did you mean urls?",
		"viewport: {widht: 3}":             "did you mean viewport.width?",
		"viewport: 800x600":                "viewport must hold keys with values: write lines such as width:",
		"urls: a.example":                  "urls belongs in a source",
		source + "    db: x.db":            "rendex.yaml:3: db belongs at the top level",
		"wait: 5":                          `rendex.yaml:1: wait is "5": write a time with its unit`,
		"tabs: many":                       `tabs is "many": write a whole number`,
		"visible: maybe":                   "write true or false",
		"max_body_size: 1,5MB":             "write a size",
		"wait_for: #app":                   "wait_for has no value: give it one, in quotes",
		"wait_for: main #app":              "wait_for is cut short by a #",
		"wait_for: [data-ready]":           "wait_for takes a single value: put it in quotes",
		"resolve: [a.example]":             "resolve must be a map",
		"resolve: {a: 1.1.1.1, a: '::1'}":  `resolve has "a" twice`,
		"wait: 1s\nWait: 2s":               "rendex.yaml:2: wait is also set on line 1",
		"wait: 1s\n---\ndelay: 1s":         "rendex.yaml:2: a second document",
		"sources:\n\t- urls: a.example":    "rendex.yaml:2: not valid YAML",
		"wait_for: caf\xe9":                "save the file as UTF-8",
		"just text":                        "the file must hold keys",
		"db: ''":                           "db is empty",
		"sources: {urls: a.example}":       "sources must be a list",
		"sources: [a.example]":             "a source must have keys",
		"sources: [{name: a}]":             "this source has no urls",
		"sources:\n- urls: htp://a.com":    `rendex.yaml:2: "htp://a.com"`,
		source + "  - urls: a.example/b/":  `rendex.yaml:3: two sources are named "a.example"`,
		source + "    render: sometimes":   `rendex.yaml:3: source "a.example": render is "sometimes"`,
		source + "    ca_file: absent.pem": "absent.pem",

		"retries: 50\n" + source:                            `rendex.yaml:1: source "a.example": retries is 50`,
		source + "    username: u\n    password: ${ABSENT}": `rendex.yaml:4: source "a.example": password: the variable ABSENT`,
		source + source:                                     "rendex.yaml:3: sources is also set on line 1",
		"db:\u00a0a.db\ndelay: 1s":                          "rendex.yaml:1: not valid YAML",
		"auth: basic":                                       `unknown key "auth": docs/configuration.md`,
		"exclude: /drafts/":                                 "write lines such as is: … or contains: …",
		"exclude:\n  is: /\n  delay: 1s":                    "rendex.yaml:3: delay is indented too far",
		source + "\u00a0\u00a0delay: 1s":                    "rendex.yaml:3: the line is indented with no-break spaces",
	} {
		_, err := loadSources(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want one line with %q", text, err, want)
		}
	}
}

func TestAMistakeOutsideTheFileIsNotBlamedOnIt(t *testing.T) {
	const text = "sources: [{urls: a.example}]"
	begins := func(want string, args ...string) {
		t.Helper()
		if _, err := loadSources(t, text, args...); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q first", err, want)
		}
	}
	begins(`--wait is "5"`, "--wait", "5")
	begins("delay is -1s", "--delay", "-1s")
	begins("there is no file other.yaml", "--config", "other.yaml")
	t.Setenv("RENDEX_WAIT", "soon")
	begins(`RENDEX_WAIT is "soon"`)
}

func TestSyntaxErrorsHaveTheirLineAndCause(t *testing.T) {
	const before = "click: [a,\n  b]\nsources:\n  - urls: a.example\n"
	for line, want := range map[string]string{
		"  delay: 1s":                    "align the line",
		"      delay: 1s":                "align the line",
		"\tdelay: 1s":                    "not tabs",
		"```":                            "remove the ```",
		"    delay:\u00a01s":             "no-break spaces",
		`    ca_file: "C:\Users\ca.pem"`: "single quotes",
		`    exclude: {regex: "\d"}`:     "single quotes",
		"    name: caf\xe9 noir":         "UTF-8",
		"    name: 'a":                   "close each quote",
		"    block: [a, b":               "close each quote",
		"    name: *a":                   "begins with *",
	} {
		for _, end := range []string{"\n", "\r\n"} {
			_, err := load(t, strings.ReplaceAll(before+line+"\n    wait: 1s\nlocale: de\n", "\n", end))
			if text := fmt.Sprint(err); !strings.HasPrefix(text, "rendex.yaml:5: ") || !strings.Contains(text, want) {
				t.Errorf("%q: got %v, want line 5 and %q", line, err, want)
			}
		}
	}
}

// Each of these is valid YAML, which does not say what was meant.
func TestValuesThatWouldBeMisreadAreRefused(t *testing.T) {
	t.Setenv("WIKI_PASSWORD", "hunter2")
	const source = "sources:\n- urls: a.example\n  username: u\n  "
	for text, want := range map[string]string{
		source + "password: !hunter2":                                             "begins with !",
		source + "password: !hunter2 too":                                         "begins with !",
		source + "password: $WIKI_PASSWORD":                                       "write ${WIKI_PASSWORD}",
		source + "login_steps:\n  - fill: form #user":                             "fill is cut short by a #",
		"{password: a,hunter2}":                                                   "has a comma",
		"{password hunter2}":                                                      `"password" needs a colon`,
		"sources:\n- urls: https://a.example/, https://b.example/":                "several URLs",
		"sources:\n- urls: https://a.example/,https://b.example/":                 "several URLs",
		"sources:\n- sitemaps:\n    https://a.example/a\n    https://a.example/b": "several URLs",
		"sources:\n- urls: ${SITE}/docs/":                                         "urls cannot refer to a variable",
		"db: ${HOME}/a.db":                                                        "db cannot refer to a variable",
	} {
		_, err := loadSources(t, text)
		if message := fmt.Sprint(err); !strings.Contains(message, want) || strings.Contains(message, "hunter2") {
			t.Errorf("%q: got %v, want %q and no secret", text, err, want)
		}
	}
	got := mustLoadSources(t, "sources:\n- urls: https://a.example/My Files?from=a,https://b.example\n  username: u\n"+
		"  password: ${WIKI_PASSWORD} #shared\n  wait_for: '[title=“a”]'\n  max_age: 30d")[0]
	expect(t, "the password", got.Fetch.Password, "hunter2")
	expect(t, "max_age", got.Updates.MaxAge, 30*24*time.Hour)
}

// Each of these may be a slip, and may be meant.
func TestDoubtfulValuesAreTakenWithOneWarning(t *testing.T) {
	for line, want := range map[string]string{
		"exclude: {contains: “/drafts/”}": "rendex.yaml:1: contains is in typographic quotes",
		"password: ‘hunter2’":             "rendex.yaml:1: password is in typographic quotes",
		"password: hunter2 #since May":    "rendex.yaml:1: password is cut short by a #",
		"password: hunter2 # since May":   "",
		"password: '“hunter2”'":           "",
		"user_agent: “One” and “another”": "",
		"max_depth: !!int 3":              "",
		"visible: !!bool false":           "",
	} {
		config, err := load(t, line+"\nsources: [{urls: a.example}, {urls: b.example}]")
		if err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		got := strings.Join(config.Warnings, "\n")
		if !strings.HasPrefix(got, want) || (got == "") != (want == "") || strings.Contains(got, "\n") || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %q, want %q once and no secret", line, got, want)
		}
	}
}
