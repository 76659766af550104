package document

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func rtf(body string) []byte { return []byte(`{\rtf1\ansi\deff0` + body + "}") }

func TestRTF(t *testing.T) {
	for body, want := range map[string]string{
		` a\{b\}\\\tab c\line d\par e\_f\-g\
h`: `<p>a{b}\ c<br/>d</p><p>e-fg</p><p>h</p>`,
		` a\column b\page c`:      "<p>a</p><p>b</p><p>c</p>",
		" wra\r\npped{\\b  bo}ld": "<p>wrapped bold</p>",

		`\ansicpg1251 \'e3\'f0\'f3\'f8\'e8`:                                                   "<p>груши</p>",
		`{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset128 B;}}\'e9{\f1 \'93\'8c\'8b\'9e\'83e}\'e9`: "<p>é東京テé</p>",
		` \u233?t\u233\'e9 {\uc2\u26481\'93\'8c}{\uc0\u-10179\u-8704}\u-10179?\u-8704?!`:      "<p>été 東😀😀!</p>",

		` a{\*\unknown b{c}}{\pict\bin3 }}{ d}{\deleted e{\footnote f}}{\v g}`: "<p>ag</p>",
		` a{\footnote\pard note}b{\*\annotation remark}\par`:                   "<p>ab</p><div><p>note</p></div><div><p>remark</p></div>",
		`{\header top\par}body`: "<p>body</p><p>top</p>",
		`{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt box}}{\shprslt box}}`: "<div><p>box</p></div>",

		`{\field{\*\fldinst{ HYPERLINK }{"/a"}}{\fldrslt{caf}{\u233?}}} b`:      `<p><a href="/a">café</a> b</p>`,
		`\outlinelevel1\ls1{\listtext 1.}a\par\pard\ls2 b\par c\par\pard d\par`: "<h2>a</h2><ul><li>b</li><li>c</li></ul><p>d</p>",

		`{\stylesheet{\s0 Normal;}{\s7\b Heading 3;}}\s7 a\par\pard\s0 b`: "<h3>a</h3><p>b</p>",

		`\intbl a\cell\cell b\cell\row c\cell\row\pard d`: "<table><tr><td>a</td><td></td><td>b</td></tr><tr><td>c</td></tr></table><p>d</p>",
	} {
		content := mustRead(t, "", rtf(body), nil)
		expectMarkup(t, content, want)
		expectNote(t, content, "", false)
	}
}

func TestRTFPropertiesAreTakenInUnicode(t *testing.T) {
	content := mustRead(t, "", rtf(`{\info{\upr{\title ?}{\*\ud\uc0{\title \u26481}}}{\operator Clerk}{\revtim\yr0\mo0\dy0}}a`), nil)
	if expectMarkup(t, content, "<p>a</p>"); content.Title != "東" || !content.Modified.IsZero() {
		t.Errorf("got %+v", content.Properties)
	}
}

func TestRTFThatNestsWithoutEndIsRefused(t *testing.T) {
	for _, group := range []string{"{", `{\footnote`, `{\*\fldinst`} {
		_, err := read(t, "", rtf(strings.Repeat(group, 10_000)), nil)
		expectError(t, group, err, "nested more", false)
	}
}

func TestRTFKeepsEveryWordInAnyStructure(t *testing.T) {
	controls := rapid.SampledFrom(strings.Fields(`w w w \par \line \cell \row \intbl \pard \ls1 \outlinelevel0`))
	groups := rapid.SampledFrom([]string{"", `\footnote`, `\shptxt`, `\field{\*\fldinst HYPERLINK "/a"}`})
	var story func(r *rapid.T, depth int) string
	story = func(r *rapid.T, depth int) (body string) {
		for range rapid.IntRange(0, 6).Draw(r, "length") {
			if body += " " + controls.Draw(r, "control"); depth > 0 && rapid.Bool().Draw(r, "nested") {
				body += "{" + groups.Draw(r, "group") + story(r, depth-1) + "}"
			}
		}
		return body
	}
	rapid.Check(t, func(r *rapid.T) {
		body := story(r, 3)
		if markup := markupOf(mustRead(t, "", rtf(body), nil)); strings.Count(markup, "w") != strings.Count(body, " w") {
			r.Fatalf("%s gives %s", body, markup)
		}
	})
}

func FuzzRTF(f *testing.F) {
	f.Add(string(sample("text.rtf")))
	f.Add(`\intbl a{\footnote\u233?\cell}\row{\header{\field{\*\fldinst HYPERLINK "/a"}b\line}}\bin1 }`)
	f.Fuzz(func(t *testing.T, body string) {
		fuzzReading(t, func(c *conversion) { _ = c.readRTF(rtf(body)) })
	})
}
