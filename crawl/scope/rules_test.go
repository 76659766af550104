package scope

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func newRules(t *testing.T, opts Options) *Rules {
	t.Helper()
	rules, err := NewRules(opts)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func one(pattern string) []string { return []string{pattern} }

func containing(texts ...string) []Patterns { return []Patterns{{Contains: texts}} }

func TestKindsOfPattern(t *testing.T) {
	const origin = "https://a.test"
	for _, c := range []struct {
		patterns  Patterns
		hit, miss string
	}{
		{Patterns{Is: one("HTTPS://A.test:443")}, "/", "/a"},
		{Patterns{Is: one("/café?x=1")}, "/caf%C3%A9?x=1", "/b/caf%C3%A9?x=1"},
		{Patterns{Contains: one("?p=")}, "/a?p=2", "/ap=2"},
		{Patterns{Contains: one("/my café/")}, "/my%20caf%C3%A9/a", "/my/a"},
		{Patterns{Contains: one("%2F")}, "/a%2Fb", "/a/b"},
		{Patterns{Begins: one("https://A.test/Docs")}, "/Docs/a", "/docs/a"},
		{Patterns{Begins: one("/docs")}, "/docs/a", "/old/docs"},
		{Patterns{Ends: one(".pdf")}, "/a.pdf", "/a.pdf.html"},
		{Patterns{Wildcard: one("https://a.test/*/print")}, "/a/b/print", "/a/print/b"},
		{Patterns{Wildcard: one("*?*")}, "/a?b", "/ab"},
		{Patterns{Wildcard: one("/v*/")}, "/v2/", "/a/v2/"},
		{Patterns{Regex: one(`/draft/(?!public)`)}, "/x/draft/a", "/x/draft/public"},
		{Patterns{Regex: one(`^(?!.*café)`)}, "/tea", "/caf%C3%A9"},
	} {
		rules := newRules(t, Options{Exclude: []Patterns{c.patterns}})
		if hit, miss := rules.Check(origin+c.hit), rules.Check(origin+c.miss); hit.Action != Exclude || miss != (Decision{}) {
			t.Errorf("%+v: got %+v and %+v", c.patterns, hit, miss)
		}
		blind := newRules(t, Options{Exclude: []Patterns{c.patterns}, IgnoreCase: true})
		if blind.Check(origin+strings.ToUpper(c.hit)).Action != Exclude {
			t.Errorf("%+v minds letter case", c.patterns)
		}
	}
}

func TestPrecedence(t *testing.T) {
	rules := newRules(t, Options{Include: containing("/in"), NoIndex: containing("/hub"), Exclude: containing("/out")})
	for path, want := range map[string]Decision{
		"/in":         {Action: Index, Rule: `include contains "/in"`},
		"/in/hub":     {Action: FollowOnly, Rule: `no_index contains "/hub"`},
		"/hub":        {Action: FollowOnly, Rule: `no_index contains "/hub"`},
		"/in/hub/out": {Action: Exclude, Rule: `exclude contains "/out"`},
		"/other":      {Action: Exclude, Rule: "no include rule matches"},
	} {
		if got := rules.Check("http://a.test" + path); got != want {
			t.Errorf("%s: got %+v, want %+v", path, got, want)
		}
	}
	for path, want := range map[string]Action{"/map.xml": Index, "/hub.xml": Index, "/out.xml": Exclude} {
		if got := rules.CheckSitemap("http://a.test" + path); got.Action != want {
			t.Errorf("the sitemap %s: got %+v", path, got)
		}
	}
}

func TestAnOverruledRuleHasStillMatched(t *testing.T) {
	rules := newRules(t, Options{Include: containing("/a", "/typo"), Exclude: containing("/a", "/b")})
	rules.Check("http://x.test/a/b")
	if got := rules.Unmatched(); !slices.Equal(got, one(`include contains "/typo"`)) {
		t.Errorf("got %q", got)
	}
}

func TestRegexOutOfTimeDecidesNothing(t *testing.T) {
	slow := []Patterns{{Regex: one(`/(a+)+$`)}}
	url := "http://x.test/" + strings.Repeat("a", 60) + "!"
	for name, c := range map[string]struct {
		opts      Options
		undecided bool
	}{
		"include":      {Options{Include: slow}, true},
		"exclude":      {Options{Exclude: slow}, true},
		"no_index":     {Options{NoIndex: slow}, true},
		"another rule": {Options{Exclude: append(slow[:1:1], containing("!")...)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := newRules(t, c.opts).Check(url)
			if got.Action != Exclude || got.Undecided != c.undecided || strings.Contains(got.Rule, "simplify") != c.undecided {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestUnusableRulesAreNamed(t *testing.T) {
	for want, opts := range map[string]Options{
		`exclude regex "*.pdf"`:   {Exclude: []Patterns{{Regex: one("*.pdf")}}},
		`include begins "a.test"`: {Include: []Patterns{{Begins: one("a.test")}}},
		`include wildcard "a*"`:   {Include: []Patterns{{Wildcard: one("a*")}}},
		`no_index is "home"`:      {NoIndex: []Patterns{{Is: one("home")}}},
		"empty pattern":           {Exclude: containing(" ")},
		"fragments":               {Fragments: "some"},
		"ignore_parameters":       {IgnoreParameters: one("a, b")},
		"external_pages":          {ExternalLinks: true},
	} {
		if err := opts.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestIdentify(t *testing.T) {
	named := Options{IgnoreParameters: []string{"utm_*", "SID", "f[]"}}
	for _, c := range []struct {
		opts     Options
		in, want string
	}{
		{Options{}, "/A/?b=1#/c", "/A/?b=1#/c"},
		{named, "/?utm_a=1&id=2&sid&f%5B%5D=3&side=4#/c?sid=5", "/?id=2&side=4#/c?sid=5"},
		{named, "/a?sid=1", "/a"},
		{Options{IgnoreQuery: true}, "/a?b=1#/c", "/a#/c"},
		{Options{IgnoreTrailingSlash: true}, "/a/?b=/", "/a/?b=/"},
		{Options{IgnoreTrailingSlash: true}, "/", "/"},
		{Options{IgnoreCase: true}, "/A", "/A"},
		{Options{Fragments: "None"}, "/a#/c", "/a"},
	} {
		if got := newRules(t, c.opts).Identify("http://a.test" + c.in); got != "http://a.test"+c.want {
			t.Errorf("%s: got %s, want %s", c.in, got, c.want)
		}
	}
	blind := newRules(t, Options{IgnoreCase: true})
	if blind.Key("http://a.test/CAF%C3%89") != blind.Key("http://a.test/caf%c3%a9") || blind.Key("http://a.test/%E9") == blind.Key("http://a.test/%E8") {
		t.Error("escaped letters are not told apart as plain ones are")
	}
}

func TestIdentityIsStableAndEveryURLMatchesItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		url, err := Normalize("http://a.test/" + rapid.StringMatching(`[aAbé/?&=#!%*. ]{0,16}`).Draw(t, "target"))
		if err != nil {
			t.Fatal(err)
		}
		flag := func(name string) bool { return rapid.Bool().Draw(t, name) }
		opts := Options{IgnoreParameters: one("a*"), IgnoreQuery: flag("query"), IgnoreCase: flag("case"), IgnoreTrailingSlash: flag("slash")}
		literal := one(url)
		opts.Include = []Patterns{{Is: literal, Contains: literal, Begins: literal, Ends: literal, Wildcard: literal}}
		rules, err := NewRules(opts)
		if err != nil {
			t.Fatal(err)
		}
		stored := rules.Identify(url)
		if again, _ := Normalize(stored); rules.Identify(again) != stored || rules.Key(stored) != rules.Key(url) {
			t.Fatalf("%s is stored as %s, and that as %s", url, stored, rules.Identify(again))
		}
		if rules.Check(url); len(rules.Unmatched()) > 0 {
			t.Fatalf("%s does not match %q", url, rules.Unmatched())
		}
	})
}

func TestTraps(t *testing.T) {
	year := time.Now().Year()
	for target, want := range map[string]string{
		"/x" + strings.Repeat("/a.test/docs", 4):           "path repeats",
		"/#" + strings.Repeat("/more", 4):                  "path repeats",
		strings.Repeat("/1", 41):                           "deep",
		"/list?" + strings.Repeat("sort=up&", 4):           "query repeats",
		"/in?next=%2Fin%3Fnext%3D%2525252Fin":              "escaped",
		fmt.Sprintf("/calendar/%d/05/", year+4):            "calendar",
		fmt.Sprintf("/calendar?date=%d-5-1", year-11):      "calendar",
		fmt.Sprintf("/list?month=2&year=%d", year+4):       "calendar",
		fmt.Sprintf("/events?date=%d0501", year+4):         "calendar",
		fmt.Sprintf("/calendar/%d/05/", year+1):            "",
		fmt.Sprintf("/events/%d-06-01-world-cup", year+10): "",
		"/archive/1996/05/":                                "",
		"/product/2950/12":                                 "",
		"/events/2950":                                     "",
		"/files/0/0/0/0/1":                                 "",
		"/api/api/api":                                     "",
		"/list?tag=a&tag=b&tag=c&tag=d&tag=e":              "",
	} {
		url := "http://a.test" + target
		if got := newRules(t, Options{}).Trap(url); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
		if got := newRules(t, Options{FollowTraps: true}).Trap(url); got != "" {
			t.Errorf("%s: got %q although traps are followed", target, got)
		}
	}
}
