package coveo

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
)

var update = flag.Bool("update", false, "rewrite the YAML files in testdata")

// hush is in every secret of the tests.
const hush = "HUSH"

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // A default that the command line can override.
	m.Run()
}

// failer is a test of package testing or of rapid.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// imported is the first source of an import, as the real loader has read it.
type imported struct {
	crawl.Source
	*Result
}

func (i imported) notes() string { return strings.Join(i.Sources[0].Notes, "\n") }

// load checks what holds for every import: all of it is printable, and the loader accepts each source once the
// variables that it names are set. A variable's value is a URL with its name, which suits every key.
func load(t failer, folder string, result *Result) (sources []crawl.Source) {
	t.Helper()
	if strings.ContainsFunc(printed(result), func(r rune) bool { return r != '\n' && !strconv.IsPrint(r) }) {
		t.Fatalf("not printable: %q", printed(result))
	}
	for _, report := range result.Sources {
		for _, v := range report.Variables {
			if _, taken := os.LookupEnv(v.Name); taken {
				t.Fatalf("%s stands for two things", v.Name)
			}
			_ = os.Setenv(v.Name, valueOf(v.Name))
			defer os.Unsetenv(v.Name)
		}
	}
	path := filepath.Join(folder, configs.DefaultFile)
	if err := os.WriteFile(path, result.YAML, 0o600); err != nil {
		t.Fatalf("%v", err)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("config", "", "")
	_ = flags.Set("config", path)
	config, err := configs.Load(flags)
	if err != nil {
		t.Fatalf("%v in\n%s", err, result.YAML)
	}
	selections, err := config.Select(nil, "")
	if err != nil || len(selections) != len(result.Sources) {
		t.Fatalf("%d sources and %v in\n%s", len(selections), err, result.YAML)
	}
	for _, selection := range selections {
		sources = append(sources, selection.Source)
	}
	return sources
}

func valueOf(variable string) string { return "http://" + variable + "@proxy.test" }

func printed(result *Result) string {
	return fmt.Sprintf("%s%v%v", result.YAML, result.Sources, result.Skipped)
}

func importText(t failer, folder, text string) imported {
	t.Helper()
	result, err := Import(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	if strings.Contains(strings.ToUpper(printed(result)), hush) {
		t.Fatalf("a secret is in\n%s", printed(result))
	}
	return imported{load(t, folder, result)[0], result}
}

// web imports a public Web source in the flat form, with more keys. A later key replaces an earlier one.
func web(t *testing.T, keys string) imported {
	t.Helper()
	return importText(t, t.TempDir(), flat(keys))
}

func flat(keys string) string {
	return `{"name": "a", "sourceType": "WEB2", "sourceVisibility": "SHARED", "urls": ["https://a.test/"]` + strings.TrimRight(", "+keys, ", ") + "}"
}

func quote(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEachShapeGivesItsFile(t *testing.T) {
	for _, shape := range []string{"raw", "flat", "snapshot"} {
		got := importText(t, t.TempDir(), sample(t, shape+".json")).YAML
		if *update {
			_ = os.WriteFile(filepath.Join("testdata", shape+".yaml"), got, 0o600)
		}
		if want := sample(t, shape+".yaml"); string(got) != want {
			t.Errorf("%s.json gives\n%s", shape, got)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	key := regexp.MustCompile(`"(?:sourceType|configuration|addressPatterns|patternType|identityType|userName|value|sensitive|` +
		`fieldName|ScrapingConfiguration|MaxCrawlDepth|urlFilters|requestsIntervalInMs|resources|SOURCE|model)":`)
	for _, shape := range []string{"raw", "flat", "snapshot"} {
		clean := sample(t, shape+".json")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		for name, text := range map[string]string{
			"BOM and CRLF":       "\ufeff\r\n" + strings.ReplaceAll(clean, "\n", "\r\n"),
			"UTF-16":             wide,
			"small keys":         key.ReplaceAllStringFunc(clean, strings.ToLower),
			"capital keys":       key.ReplaceAllStringFunc(clean, strings.ToUpper),
			"bare values":        regexp.MustCompile(`"value": "(true|false|\d+)"`).ReplaceAllString(clean, `"value": $1`),
			"quoted values":      regexp.MustCompile(`([^\\]": )(true|false|\d+)`).ReplaceAllString(clean, `$1"$2"`),
			"in a list":          "[" + clean + "]",
			"inside of a string": quote(clean),
		} {
			if got := importText(t, t.TempDir(), text).YAML; string(got) != sample(t, shape+".yaml") {
				t.Errorf("%s.json with %s gives\n%s", shape, name, got)
			}
		}
	}
}

func TestSourcesOfOneNameStayApart(t *testing.T) {
	one := flat(`"username": "u"`)
	got := importText(t, t.TempDir(), one+one+flat(`"name": "A", "username": "u"`)+flat(`"name": "a_2", "urls": 5, "mappings": 5`))
	var names []string
	for _, report := range got.Sources {
		names = append(names, report.Name, report.Variables[0].Name)
	}
	expect(t, "the names", names, []string{"a", "SITE_A_PASSWORD", "a_2", "SITE_A_2_PASSWORD", "A", "SITE_A_PASSWORD_2"})
	expectText(t, fmt.Sprint(got.Skipped), `"a_2" cannot be read`, "Mappings")
}

func TestTheTypeIsToldFromParametersOrTheURL(t *testing.T) {
	for keys, want := range map[string]bool{
		`"startingAddresses": "a.test/map", "parameters": {"UseCookies": false}`:     true,
		`"startingAddresses": "a.test/feed.xml", "parameters": {"MaxCrawlDepth": 1}`: false,
		`"startingAddresses": "a.test/map.XML.gz?part=1"`:                            true,
		`"startingAddresses": "a.test"`:                                              false,
	} {
		got := importText(t, t.TempDir(), `{"configuration": {`+keys+`}}`)
		expect(t, keys, len(got.Sitemaps) > 0, want)
		expect(t, "the name", got.Name, "a.test")
	}
}

func TestRefusalsNameTheCauseAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "holds no source",
		`{"resources": {"FIELD": []}}`:      "holds no source",
		"{\n\"password\": HUSH}":            "line 2 is not valid JSON",
		`{"password": "HUSH`:                "cut off",
		flat("\"name\": \"caf\xe9\""):       "not UTF-8",
		`"HUSH"`:                            "not in Coveo's format",
		`{}`:                                "no web address",
		`{"urls": ["ftp://u:HUSH@a.test"]}`: "no web address",
		flat(`"sourceType": "PUSH"`):        `of the type "PUSH"`,
		flat(`"urlFilters": [{"includeFilter": "HUSH"}]`):                       "URLFilters[0].IncludeFilter",
		strings.Repeat("{}", maxSources+1):                                      "over 500 sources",
		strings.Repeat(" ", maxInput+1):                                         "over 16 MB",
		strings.Repeat("[", 100_000):                                            "not valid JSON",
		flat(`"userAgent": "` + strings.Repeat("a", configs.MaxFileSize) + `"`): "would be over 4 MB",
	} {
		_, err := Import(strings.NewReader(text))
		if message := fmt.Sprint(err); !strings.Contains(message, want) || strings.Contains(message, hush) || strings.Contains(message, "\n") {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestTheGuideNamesEveryParameterAndOnlyRealKeys(t *testing.T) {
	guide, err := os.ReadFile("../../docs/migrating.md")
	if err != nil {
		t.Fatal(err)
	}
	c := new(conversion)
	for _, s := range slices.Concat(c.pageSettings(), c.requestSettings(), c.scopeSettings(), c.sitemapSettings()) {
		for name := range strings.FieldsSeq(s.names) {
			if !bytes.Contains(guide, []byte("`"+name+"`")) {
				t.Errorf("docs/migrating.md lacks %s", name)
			}
		}
	}

	keys := map[string]bool{}
	addKeys(keys, reflect.TypeFor[crawl.Source]())
	// A key is code in lower case, with or without its value, in a column that is headed Rendex.
	code, column, checked := regexp.MustCompile("`([a-z][a-z_.]*)(?:: [^`]*)?`"), -1, 0
	for line := range strings.Lines(string(guide)) {
		switch cells := strings.Split(line, "|"); {
		case len(cells) == 1:
			column = -1
		case slices.Contains(cells, " Rendex "):
			column = slices.Index(cells, " Rendex ")
		case column >= 0:
			for _, match := range code.FindAllStringSubmatch(cells[column], -1) {
				for name := range strings.SplitSeq(match[1], ".") {
					if checked++; !keys[name] {
						t.Errorf("docs/migrating.md names %s, which is not a key", match[1])
					}
				}
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d keys were found in the tables", checked)
	}
}

// addKeys adds the keys of a type at every depth.
func addKeys(keys map[string]bool, t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		addKeys(keys, t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			name := field.Tag.Get("mapstructure")
			if name != "" && field.Type != reflect.SliceOf(t) {
				addKeys(keys, field.Type)
			}
			keys[name] = true
		}
	}
}
