package extract

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

func markdownOf(t rapid.TB, tree *html.Node) string {
	text, err := Markdown(DefaultOptions().read(tree, pageURL, view{}).Document.HTML)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		`<h2 id=a>C# <em>now</em></h2><div>one<br>two</div><hr>`:                "## C# *now*\n\none  \ntwo\n\n***",
		`<p>See <a href="../a (1)#b"> the <code>x_y</code></a>! <b>Go </b>on`:   "See [the `x_y`](https://a.test/a%20%281%29#b)! **Go** on",
		`<a href=javascript:x>a</a> [b](javascript:x) &lt;i&gt; snake_case`:     `a \[b\](javascript:x) &lt;i> snake_case`,
		`<p># a<p>1. b<p>- c<p>-1<p>&gt; d`:                                     "\\# a\n\n1\\. b\n\n\\- c\n\n-1\n\n\\> d",
		`<ol start=9><li>a<ul><li>b</ul><li><p>c<p>d</ol><blockquote><p>e<p>f`:  "9. a\n   - b\n10. c\n\n    d\n\n> e\n>\n> f",
		"<pre><code class=language-go>if <b>a</b> {\n\n\t```\n}\n</code></pre>": "````go\nif a {\n\n\t```\n}\n````",
		`<div class="highlight-python3 x"><div><pre><span>a</span></pre>`:       "```python3\na\n```",
		`<a href=big><img src=small.jpg alt="A [cat]"></a>`:                     `[![A \[cat\]](https://a.test/docs/small.jpg)](https://a.test/docs/big)`,
		`<table><tr><td>1<td><pre class="code sh">ls</pre></table>`:             "1\n\n```sh\nls\n```",
		`<table><caption>T</caption><tr><th>A<th><th>C<tr><td rowspan=2><ul><li>a<li>b</ul><td colspan=2><code>x|y</code><tr><td>c|d<td>e</table>`: "T\n\n" +
			"| A |  | C |\n| --- | --- | --- |\n| a b | `x\\|y` |  |\n|  | c\\|d | e |",
	} {
		if got := markdownOf(t, parse(source)); got != want {
			t.Errorf("%s:\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestMarkdownOfForeignMarkup(t *testing.T) {
	got, err := Markdown(`<script>1</script><a href=" javascript:x">a</a><img src="data:x" alt=b><iframe src=x></iframe>`)
	if got != "ab" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHTMLIsInertAndHasTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := HTML(anyPage(t), pageURL).Document
		checkInert(t, d.HTML, d.Text)
		var text strings.Builder
		for tokens := html.NewTokenizer(strings.NewReader(d.HTML)); tokens.Next() != html.ErrorToken; {
			text.Write(tokens.Text())
		}
		if plain.OneLine(text.String()) != plain.OneLine(d.Text) {
			t.Fatalf("%q does not say %q", d.HTML, d.Text)
		}
	})
}

func TestHTMLOfADeepPageCanBeParsed(t *testing.T) {
	if got := markdownOf(t, build(strings.Repeat("<b><div>a", 2000))); strings.Count(got, "a") != 2000 {
		t.Errorf("got %d bytes", len(got))
	}
}

// anyPage nests elements in any way, around text that looks like HTML or Markdown.
func anyPage(t *rapid.T) *html.Node {
	tags := rapid.SampledFrom(strings.Fields("p div b em del a a img pre code code h2 br hr ul li ol blockquote dt table tr td td script"))
	text := rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "é", " ", "\n", "\n\n", "\t", "`", "```", "~~~", "\\", "|", "!", "[", "]", "(", ")", "<", ">", "&", "&lt;", "*", "_", "#", "-", "1.", "\"", ":",
		"<x-raw>", "<javascript:x>", "[a](javascript:x)", "(javascript:x)", "[a]", "[a]: javascript:x",
	}), 0, 3)
	words := func() string { return strings.Join(text.Draw(t, "text"), "") }
	var fill func(parent *html.Node, depth int)
	fill = func(parent *html.Node, depth int) {
		parent.AppendChild(&html.Node{Type: html.TextNode, Data: words()})
		for range rapid.IntRange(0, min(depth, 2)).Draw(t, "children") {
			n := &html.Node{Type: html.ElementNode, Data: tags.Draw(t, "tag")}
			if n.Data == "a" || n.Data == "img" || n.Data == "pre" {
				target := rapid.SampledFrom([]string{"/", "/?", "javascript:"}).Draw(t, "target") + words()
				n.Attr = []html.Attribute{{Key: "href", Val: target}, {Key: "src", Val: target}, {Key: "alt", Val: words()}, {Key: "onclick", Val: "x"}, {Key: "class", Val: "language-" + words()}}
			}
			parent.AppendChild(n)
			if n.Data == "table" {
				for _, tag := range []string{"tr", "td"} {
					n.AppendChild(&html.Node{Type: html.ElementNode, Data: tag})
					n = n.FirstChild
				}
			}
			fill(n, depth-1)
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: words()})
		}
	}
	root := &html.Node{Type: html.DocumentNode}
	fill(root, 3)
	return root
}

// checkInert fails unless markup has only plain elements, and only http and https links.
func checkInert(t *rapid.T, markup, from string) {
	const plain = "html head body p div h2 b strong em del code pre br hr ul ol li dt blockquote table thead tbody tr th td a img"
	for n := range parse(markup).Descendants() {
		if n.Type == html.ElementNode && !hasToken(plain, n.Data) {
			t.Fatalf("%s in %q, from %q", n.Data, markup, from)
		}
		for _, a := range n.Attr {
			if !hasToken("alt class start", a.Key) && (!hasToken("href src", a.Key) || !strings.HasPrefix(a.Val, "http")) {
				t.Fatalf("%v in %q, from %q", a, markup, from)
			}
		}
	}
}

// sorted spares a comparison the order of text that stands in a table but in no cell, which a parser moves.
func sorted(s string) string { return string(slices.Sorted(slices.Values([]rune(s)))) }

func TestTextNeverBecomesMarkupInMarkdown(t *testing.T) {
	reader := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	rapid.Check(t, func(t *rapid.T) {
		page := anyPage(t)
		text := markdownOf(t, page)
		var shown bytes.Buffer
		if err := reader.Convert([]byte(text), &shown); err != nil {
			t.Fatal(err)
		}
		checkInert(t, shown.String(), text)

		// Marks of emphasis that a reader does not pair show as they are, so those are left out of the comparison.
		bare := strings.NewReplacer(" ", "", "\n", "", "\t", "", "*", "", "~", "")
		want := DefaultOptions().read(page, pageURL, view{}).Document.Text
		if got := rawText(parse(shown.String())); sorted(bare.Replace(got)) != sorted(bare.Replace(want)) {
			t.Fatalf("%q shows %q, want %q", text, got, want)
		}
	})
}
