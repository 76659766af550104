package selector

import (
	"flag"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/antchfx/htmlquery"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

const page = `<!doctype html><html lang=ru><title>T</title><h1>Kettle <b>K2</b> red</h1>
<table id=a><tr><th>Tags<td><a href=/s>steel</a><a href=/f>fast</a><tr><th>Size<td>1<td>2</table>
<table id=b><tr><th>Tags<td><a href=/g title="a, b::text >>>">glass</a></table>
<h2>Line</h2><div><p>K1</p><i>then</i><p>K2</p><i>next</i><p>K3</p><p>K4</p></div>
<x-card data-rendex-shadow><h3>inside</h3><div><h3>deeper</h3></div></x-card><x-card><h3>light</h3></x-card>`

func parse(t testing.TB, markup string) *html.Node {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func find(text string, from *html.Node) string {
	s, err := Compile(text)
	if err != nil {
		return err.Error()
	}
	matches, err := new(Search).Find(s, from)
	if err != nil {
		return err.Error()
	}
	values := make([]string, len(matches))
	for i, match := range matches {
		if values[i] = match.Value; match.Kind == Node || match.Kind == Text {
			values[i] = htmlquery.InnerText(match.Node)
		}
	}
	return strings.Join(values, "|")
}

func TestMatches(t *testing.T) {
	root := parse(t, page)
	for text, want := range map[string]string{
		"(//table)[1]//a":                         "steel|fast",
		"(//table)[last()]//a/@href":              "/g",
		"//h2 | //h1/b":                           "K2|Line",
		"//h1/text()[2]":                          " red",
		"//p[position() > 1][position() < 3]":     "K2|K3",
		"//p[.='K4']/preceding-sibling::p[1]":     "K3",
		"//p[.='K4']/preceding-sibling::p":        "K1|K2|K3",
		"(//p[.='K4']/preceding-sibling::p)[1]":   "K1",
		"(//a/ancestor::*) [1]/@lang":             "ru",
		"//p[. = //h1/b]/following-sibling::p":    "K3|K4",
		"//p[. = //h1/b]/preceding-sibling::i[1]": "then",
		"//tr[td and (td/a)[2]]/th":               "Tags",
		"//th[.='Size']/following-sibling::td":    "1|2",
		"id('b')//a":                              "glass",
		"//a[. = \"id('b')[\"]":                   "",
		"count(/node())":                          "1",
		"sum(//td[not(a)]) div 2":                 "1.5",
		"number(//h1)":                            "",
		"substring(., 1, 2)":                      "TK",
		"XPath: html/@lang":                       "ru",
		"count(//@lang/following-sibling::*)":     "0",

		"h2, h1 b":                     "K2|Line",
		"a::ATTR( 'href' )":            "/s|/f|/g",
		"#b a, html::attr(lang)":       "ru",
		"#b a::text, #b a::attr(href)": "glass|/g",
		`a[title="a, b::text >>>"]`:    "glass",
		"css: tr:has(td + td) th":      "Size",
		"x-card h3":                    "inside|deeper|light",
		"x-card >>> h3":                "inside|deeper",
		"x-card>>shadow > h3::text":    "inside",
		">>shadow div h3":              "deeper",
	} {
		if got := find(text, root); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestASearchStartsFromItsNode(t *testing.T) {
	table := htmlquery.FindOne(parse(t, page), "//table[@id='b']")
	for text, want := range map[string]string{
		"a": "glass", "table": "", "::attr(id)": "b", "//a": "glass", "//table": "", "(//a | //th)[1]": "Tags", "@id": "b",
		"./following-sibling::h2": "Line", "preceding::h1/b": "K2", "../h2": "Line",
	} {
		if got := find(text, table); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestValuesHoldAsInXPath(t *testing.T) {
	root := parse(t, page)
	for text, want := range map[string]bool{
		"//p": true, "//ul": false, "/html/@lang": true, "count(//p) > 1": true, "count(//p) > 4": false, "count(//ul)": false,
		"string(//p)": true, "string(//ul)": false, "not(//p)": false, "number(//p)": false, "p": true, "p::attr(id)": false,
	} {
		s, err := Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := new(Search).Holds(s, root); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "css:", "div[", "a,", "p::before", "a::attr()", "a::text b", "p:nope", "//h2[", "//h2]", "//h2 h3", "//a) | (//b", "nope(1)",
		"//a/@href::text", "//a[$x]", strings.Repeat("a ", maxLength),
	} {
		if _, err := Compile(text); err == nil || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.40q: got %v", text, err)
		}
	}
}

func TestWorkIsLimited(t *testing.T) {
	s, _ := Compile("//p[count(//p[count(//p) > 1]) > 1]")
	search := Search{steps: maxSteps - 1e6}
	if _, err := search.Find(s, parse(t, strings.Repeat("<p>", 1000))); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("got %v", err)
	}
}

func TestOneSelectorServesManyPagesAtOnce(t *testing.T) {
	s, _ := Compile("count((//p)[position() > 1]) + count(//p[last()])")
	var wg sync.WaitGroup
	for n := 1; n < 9; n++ {
		root := parse(t, strings.Repeat("<p>", n))
		wg.Go(func() {
			for range 100 {
				if got, err := new(Search).Find(s, root); err != nil || got[0].Value != string(rune('0'+n)) {
					t.Errorf("%d paragraphs: got %v, %v", n, got, err)
				}
			}
		})
	}
	wg.Wait()
}

func TestPositionsInAGroupFollowTheDocument(t *testing.T) {
	root := parse(t, page)
	step := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "/", "ancestor::", "preceding::", "preceding-sibling::", "following::"}).Draw(t, "axis") +
			rapid.SampledFrom([]string{"*", "p", "td", "*[1]", "*[last()]"}).Draw(t, "test")
	})
	rapid.Check(t, func(t *rapid.T) {
		path := "//*/" + strings.Join(rapid.SliceOfN(step, 1, 2).Draw(t, "steps"), "/")
		all := strings.Split(find(path, root), "|")
		if first, last := find("("+path+")[1]", root), find("("+path+")[last()]", root); first != all[0] || last != all[len(all)-1] {
			t.Fatalf("%s: got %q and %q of %q", path, first, last, all)
		}
	})
}
