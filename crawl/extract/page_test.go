package extract

import (
	"encoding/xml"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

const pageURL = "https://a.test/docs/page"

func TestMain(m *testing.M) {
	// Defaults that the command line can override.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

func parse(source string) *html.Node {
	tree, err := html.Parse(strings.NewReader(source))
	if err != nil {
		panic(err)
	}
	return tree
}

// build makes a tree node by node, nested exactly as the XML source is.
func build(source string) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	for decoder, parent := xml.NewDecoder(strings.NewReader(source)), root; ; {
		switch token, _ := decoder.RawToken(); token := token.(type) {
		case nil:
			return root
		case xml.CharData:
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: string(token)})
		case xml.EndElement:
			parent = parent.Parent
		case xml.StartElement:
			n := &html.Node{Type: html.ElementNode, Data: token.Name.Local}
			for _, a := range token.Attr {
				n.Attr = append(n.Attr, html.Attribute{Key: a.Name.Local, Val: a.Value})
			}
			parent.AppendChild(n)
			parent = n
		}
	}
}

func TestText(t *testing.T) {
	for source, want := range map[string]string{
		"<title>T</title><p> one\n two </p><div>three<br><br>four</div>five":                                "one two\nthree\nfour\nfive",
		"<b>H</b>ello, (<a href=a>link</a>s) <a>in</a><a id=x></a>side":                                     "Hello, (links) inside",
		"<a>One</a><span><a>Two</a></span><button>3</button><button>4</button>":                             "One Two 3 4",
		"<select><option>a<option>b</select><input type=SUBMIT value=Go>":                                   "a\nb\nGo",
		"<input type=password value=secret><input value=typed><input type=''>":                              "",
		"<table><tr><th>a<td>b<tr><td>c</table>":                                                            "a b\nc",
		"x<pre>if a {\n\t<a>b</a><a>()</a>\n\n}\n</pre>y":                                                   "x\nif a {\n\tb()\n\n}\ny",
		"a<script>1</script><style>2</style><template>3</template><!--4-->b":                                "ab",
		"<noscript><p>1</noscript><iframe>2</iframe><video>3</video>":                                       "",
		"<svg><title>1</title><desc>2</desc><text>a</text><text>b</text></svg>":                             "a b",
		"<p hidden>a<details><summary>b</summary>c</details>":                                               "a\nb\nc",
		"<x-a>a</x-a><x-b>b</x-b><span data-rendex-block>c</span>d":                                         "a b\nc\nd",
		"in&shy;dex&#x200b;ing&nbsp;&nbsp;a\x1b[2J":                                                         "indexing a[2J",
		"1<sup>ère</sup> XIX<sup>e</sup> M<sup>lle</sup> H<sub>2</sub>O DNA<sup>a</sup> Acme<sup>TM</sup>":  "1ère XIXe Mlle H2O DNA a Acme TM",
		"MySQL<sup>4</sup> 2<sup>48</sup> <sup>1</sup>Dept 9 m<sup>2</sup> 1<sup>st</sup> end.<sup>3</sup>": "MySQL 4 2 48 1 Dept 9 m2 1st end.3",
		"<pre><span class=lineno>14</span>void <span class=n>f</span>2</pre>":                               "14 void f2",
		"Größe<span class=badge>neu</span>, Wort<a class=footnote-ref>1</a>":                                "Größe neu, Wort 1",
		"<span class=c1>Hel</span><span class=c1>lo</span> H<sub>2</sub>O":                                  "Hello H2O",
		"<math><semantics><mi>x</mi><annotation>tex</annotation></semantics>":                               "x",
	} {
		if got := HTML(parse(source), pageURL).Document.Text; got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestMetadata(t *testing.T) {
	got := HTML(parse(`<html lang=de-CH><meta property=og:description content=second><meta NAME=Description content=" a  b">
		<meta name=otherbot content=nofollow><meta name=Rendex content=NOINDEX><meta http-equiv=Refresh content="2;url=next">
		<base href=/v2/><noscript><meta name=robots content=none></noscript>
		<svg><title>icon</title></svg><title> The
		title</title><title>Another</title>`), pageURL)
	want := Page{
		URL: pageURL,
		Document: Document{Title: "The title", Description: "a b", Language: "de-CH", FileType: "html", Metadata: map[string][]string{
			"og:description": {"second"}, "description": {"a b"}, "otherbot": {"nofollow"}, "rendex": {"NOINDEX"}, "refresh": {"2;url=next"},
		}},
		RobotsTags: []string{"Rendex:NOINDEX"},
		Refresh:    Refresh{URL: "https://a.test/v2/next", Delay: 2 * time.Second},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRenderedTree(t *testing.T) {
	got := HTML(build(`<html><body><p>a<div>b</div>c</p><table><tr><td>d</td></tr></table>
		<x-card data-rendex-shadow=""><slot>e</slot><a href="card">f</a></x-card>
		<iframe data-rendex-frame="https://b.test/embed/"><html lang="fr"><head><title>Frame</title><base href="/wrong/"/>
			<meta name="robots" content="none"/></head><body><h2 id="g">g</h2><a href="inner"/>
			<iframe data-rendex-frame="about:srcdoc"><html>h</html></iframe></body></html></iframe>
		<a href="after">i</a></body></html>`), pageURL)
	want := Page{
		URL: pageURL,
		Document: Document{
			Title: "g", FileType: "html", Text: "a\nb\nc\nd\nef\ng\nh\ni", Headings: []Heading{{Level: 2, Text: "g", Offset: 11}},
			Citations: []Citation{{"https://a.test/docs/card", "f"}, {"https://a.test/docs/after", "i"}}, HTML: got.Document.HTML,
		},
		Links: []string{"https://a.test/docs/card", "https://b.test/embed/inner", "https://a.test/docs/after"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestHeadings(t *testing.T) {
	got := HTML(parse(`<h1 id=own><a name=no></a>A<br>a</h1><section id=outer><h2>B</h2></section>
		<p id=far>text<h3>C</h3><h4><span id=inner>D</span></h4><h5> </h5>`), pageURL).Document.Headings
	want := []Heading{{1, "A a", "own", 0}, {2, "B", "outer", 4}, {3, "C", "", 11}, {4, "D", "inner", 13}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnyNestingKeepsTextAndOffsets(t *testing.T) {
	tags := rapid.SampledFrom([]string{"p", "b", "a", "pre", "h1", "h2", "td", "br", "x-y", "label"})
	text := rapid.StringMatching(`[abé \n\t]{0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		var written string
		var markup func(depth int) string
		markup = func(depth int) string {
			s := text.Draw(t, "text")
			written += s
			for range rapid.IntRange(0, depth).Draw(t, "children") {
				tag := tags.Draw(t, "tag")
				s += "<" + tag + ">" + markup(depth-1) + "</" + tag + ">"
			}
			return s
		}
		doc := HTML(build(markup(4)), pageURL).Document
		letters := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if letters(doc.Text) != letters(written) {
			t.Fatalf("wrote %q, read %q", written, doc.Text)
		}
		for _, h := range doc.Headings {
			if rest := doc.Text[h.Offset:]; rest[0] != h.Text[0] || !strings.HasPrefix(plain.OneLine(rest), h.Text) {
				t.Fatalf("%+v is not at its offset in %q", h, doc.Text)
			}
		}
	})
}

func TestVeryDeepTree(t *testing.T) {
	const levels = 100_000 / 2
	tree := build(strings.Repeat(`<h1 id="a"><meta/><a href="b">c`, levels))
	page := HTML(tree, pageURL)
	if n := strings.Count(page.Document.Text, "c"); n != levels || len(page.Document.Headings) != 1 || NeedsBrowser(tree) {
		t.Errorf("read %d of %d levels and %d headings", n, levels, len(page.Document.Headings))
	}
}

func TestNeedsBrowser(t *testing.T) {
	for source, want := range map[string]bool{
		`<p>a<link rel=stylesheet href=a.css><template>b</template><img src=a.svg>`:                      false,
		`<script type=application/json>1</script><script type="Application/LD+JSON">1</script>`:          false,
		`<object type=image/svg+xml data=a></object><embed type=application/pdf src=a><iframe></iframe>`: false,
		`<script>1</script>`:                     true,
		`<script type=module src=a.js></script>`: true,
		`<svg><script>1</script></svg>`:          true,
		`<body ONLOAD=f()>`:                      true,
		`<iframe src=a></iframe>`:                true,
		`<iframe srcdoc=a></iframe>`:             true,
		`<frameset><frame src=a>`:                true,
		`<object data=a></object>`:               true,
		`<embed type=text/html src=a>`:           true,
		`<p><template shadowrootmode=closed>a`:   true,
	} {
		if got := NeedsBrowser(parse(source)); got != want {
			t.Errorf("%s: got %v", source, got)
		}
	}
}
