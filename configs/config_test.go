package configs

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/scope"
)

// load reads text as rendex.yaml in a folder of its own, with the given flags.
func load(t *testing.T, text string, args ...string) (*Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(DefaultFile, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(parseFlags(t, args...))
}

func parseFlags(t *testing.T, args ...string) *pflag.FlagSet {
	t.Helper()
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	for _, name := range []string{"config", "db", "wait", "delay"} {
		flags.String(name, "", "")
	}
	flags.Bool("visible", false, "")
	flags.StringArray("click", nil, "")
	flags.StringArray("header", nil, "")
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return flags
}

func loadSources(t *testing.T, text string, args ...string) ([]Selection, error) {
	t.Helper()
	config, err := load(t, text, args...)
	if err != nil {
		return nil, err
	}
	return config.Select(nil, "")
}

func mustLoadSources(t *testing.T, text string, args ...string) []Selection {
	t.Helper()
	sources, err := loadSources(t, text, args...)
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

func TestNoFileGivesTheDefaults(t *testing.T) {
	t.Chdir(t.TempDir())
	config, err := Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "the index", config.DB, DefaultDB)
	expect(t, "the defaults", config.Defaults(), crawl.DefaultSource())
}

func TestPrecedence(t *testing.T) {
	const text = "wait: 1s\nsources:\n- urls: a.example\n- {urls: b.example, wait: 2s}"
	waits := func(args ...string) []time.Duration {
		sources := mustLoadSources(t, text, args...)
		return []time.Duration{sources[0].Browser.Wait / time.Second, sources[1].Browser.Wait / time.Second}
	}
	expect(t, "the file's", waits(), []time.Duration{1, 2})
	t.Setenv("RENDEX_WAIT", "3s")
	expect(t, "the variable's", waits(), []time.Duration{3, 3})
	expect(t, "the flag's", waits("--wait", "4s"), []time.Duration{4, 4})
	expect(t, "a flag's zero", waits("--wait", "0"), []time.Duration{0, 0})
}

func TestListsAndMapsAreReplacedWhole(t *testing.T) {
	const text = `
click: [.a, .b, .c]
resolve: {A.example: 10.0.0.1, b.example: 10.0.0.2}
viewport: {width: 500, height: 600}
sources:
  - urls: a.example
  - urls: b.example
    click: .x, .y
    resolve: {c.example: 10.0.0.3}
    viewport: {width: 700}
  - {urls: c.example, click: [], resolve: }`
	s := mustLoadSources(t, text)
	expect(t, "an inherited list", s[0].Browser.Click, []string{".a", ".b", ".c"})
	expect(t, "an inherited map", s[0].Fetch.Resolve, map[string]string{"A.example": "10.0.0.1", "b.example": "10.0.0.2"})
	expect(t, "a replaced list", s[1].Browser.Click, []string{".x, .y"})
	expect(t, "a replaced map", s[1].Fetch.Resolve, map[string]string{"c.example": "10.0.0.3"})
	expect(t, "a group", []int{s[1].Browser.Viewport.Width, s[1].Browser.Viewport.Height}, []int{700, 600})
	expect(t, "what is left when emptied", len(s[2].Browser.Click)+len(s[2].Fetch.Resolve), 0)

	t.Setenv("RENDEX_RESOLVE", "{d.example: 10.0.0.4}")
	t.Setenv("RENDEX_CLICK", "[role=tab], .more")
	t.Setenv("RENDEX_BLOCK", `["/a,b", "/c"]`)
	t.Setenv("RENDEX_VIEWPORT_WIDTH", "800")
	second := mustLoadSources(t, text)[1]
	expect(t, "a variable's map", second.Fetch.Resolve, map[string]string{"d.example": "10.0.0.4"})
	expect(t, "a variable's string", second.Browser.Click, []string{"[role=tab], .more"})
	expect(t, "a variable's list", second.Browser.Block, []string{"/a,b", "/c"})
	expect(t, "a variable in a group", second.Browser.Viewport.Width, 800)
	expect(t, "a repeated flag", mustLoadSources(t, text, "--click", "a, b", "--click", "i")[1].Browser.Click, []string{"a, b", "i"})
}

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
		source + "    render: sometimes":   `rendex.yaml:2: source "a.example": render is "sometimes"`,
		source + "    ca_file: absent.pem": "absent.pem",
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

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "wait_for: main\ndelay: 2s\nsources:\n  - name: café\n    urls: a.example\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := mustLoadSources(t, clean)
	for name, text := range map[string]string{
		"BOM":      "\ufeff" + clean,
		"CRLF":     strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":   utf16,
		"blanks":   strings.ReplaceAll(clean, "\n", "  \n\n"),
		"comments": strings.ReplaceAll(clean, "\n", " # why\n"),
		"markers":  "---\n" + clean + "---\n",
		"spelling": strings.NewReplacer("wait_for", "Wait-For", "urls", "URLs", "2s", "2 s").Replace(clean),
	} {
		expect(t, name, mustLoadSources(t, text), want)
	}
}

func TestPathsInTheFileStartFromItsFolder(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "site.yaml")
	if err := os.WriteFile(path, []byte("db: index.db\nca_file: ca.pem"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("RENDEX_CONFIG", path)
	for db, args := range map[string][]string{filepath.Join(folder, "index.db"): nil, "here.db": {"--db", "here.db"}} {
		config, err := Load(parseFlags(t, args...))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "db", config.DB, db)
		expect(t, "ca_file", config.Defaults().Fetch.CAFile, filepath.Join(folder, "ca.pem"))
	}
}

func TestExamplesLoad(t *testing.T) {
	paths, err := filepath.Glob("examples/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %v, %v", paths, err)
	}
	for _, path := range paths {
		config, err := Load(parseFlags(t, "--config", path))
		if err == nil {
			_, err = config.Select(nil, "")
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestRulesMayBeListedOrGrouped(t *testing.T) {
	got := mustLoadSources(t, `
sources:
  - urls: https://example.com
    exclude:
      - contains: /drafts/
      - regex: \?page=\d+
    include: {begins: [/docs/, /blog/], ends: .html}
`)[0].Scope
	expect(t, "exclude", got.Exclude, []scope.Patterns{{Contains: []string{"/drafts/"}}, {Regex: []string{`\?page=\d+`}}})
	expect(t, "include", got.Include, []scope.Patterns{{Begins: []string{"/docs/", "/blog/"}, Ends: []string{".html"}}})
}
