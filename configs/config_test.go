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
	if err := os.WriteFile(path, []byte("db: index.db\nca_file: ca.pem\nkerberos_config_file: ~/krb5.conf"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("RENDEX_CONFIG", path)
	t.Setenv("HOME", filepath.Join(folder, "home"))
	for db, args := range map[string][]string{filepath.Join(folder, "index.db"): nil, "here.db": {"--db", "here.db"}} {
		config, err := Load(parseFlags(t, args...))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "db", config.DB, db)
		expect(t, "ca_file", config.Defaults().Fetch.CAFile, filepath.Join(folder, "ca.pem"))
		expect(t, "a path from the home", config.Defaults().Fetch.KerberosConfigFile, filepath.Join(folder, "home", "krb5.conf"))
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
