package search

import (
	"strings"
	"testing"
)

// Each case has a page's text, the queries that find it as they are typed, and those that must not.
func TestAnotherWayOfWritingIsFound(t *testing.T) {
	for _, c := range []struct{ language, text, finds, misses string }{
		{"en", "Pizza 🍕, ❤️ and 👍🏽 from 🇮🇹", "🍕|❤|❤️|👍|👍🏿|🇮🇹|pizza🍕|pizza 🎉|🎉 pizza from", "🎉|🇹🇮|pizza \"🎉\""},
		{"en", "Press ⌘K", "⌘|⌘K|⌘ k", ""},
		{"en", "Over 1,000 parts at $1,299.50", "1000|1,000|1'000|1299|1,299.50|over 1000 parts", "100|10000"},
		{"en", "Over 25000 parts", "25,000|25'000", "2,5000|25.000"},
		{"en", "Pi is 3.142, or 1,2 of 10-20", "3.142", "3142|12|1020"},
		{"en", "₹12,34,567", "1234567|1,234,567", ""},
		{"de", "Über 1.000 oder 12’500 Teile", "1000|1.000|12500|12.500", ""},
		{"en", "Send e-mails over Wi‑Fi", "email|e-mail|emails|wifi|wi-fi|wi fi", `"e mails wifi"`},
		{"en", "Send an email online", "e-mail|E-Mails|on-line", `"e-mail"|mail`},
		{"de", "Unser Online-Shop", "onlineshop|shop", ""},
		{"en", "The WH-1000XM4 has 16GB", "wh1000xm4|WH-1000XM4|wh 1000 xm4|1000XM4|xm4|16 GB", "wh1000xm5|32GB"},
		{"en", "Part AB1234, a 500 ml", "AB-1234|ab 1234|1234|500ml", "AB1235|AB-1235|A500"},
		{"en", "ISBN 978-3-16-148410-0, call 5551234567", "9783161484100|555-123-4567", ""},
		{"en", "A Pixel8 with COVID-19", "pixel|pixel 8|covid19|covid", "pixel7"},
		{"en", "Fixed in v2.4.1", "2.4.1|v2.4.1|2.4|V2.4", "2.4.2|2.41|241"},
		{"en", "Fixed in version 2.4.1, 8 times", "v2.4.1|v2.4", "v8|v2.5"},
		{"en", "Made in the U.S.A. by IBM", "usa|U.S.A.|I.B.M.", ""},
		{"en", "Ask us about it, as I am in the UK", "U.K.", `U.S.|I.T.|"I.T."|a.m.|A.S.`},
		{"en", "The U.S. desk for I.T. opens at 9 a.m.", "U.S.|i.t.|9 a.m.", "us|it|am"},
		{"en", "Built on .NET in C# and C++", ".NET|.net|net|C#|c++", "F#"},
		{"en", "Write to jane.doe+news@example.com", "jane.doe+news@example.com|@example.com|jane.doe", "john.doe@example.com"},
		{"en", "The children’s books", "children's books|childrens book|children´s books|children`s books", ""},
		{"fr", "Une école d’ingénieurs", "l'école|L’ecole|ingénieur|d'ingénieurs", `"l'école"`},
		{"en", `A 27-inch monitor for gaming`, `27" gaming monitor|27” gaming monitor`, `27 "gaming monitor"`},
		{"en", "Add ½ cup", "½ cup", "12"},
		{"de", "Das Bundesausbildungsförderungsgesetz", "Ausbildung|Förderung|Gesetz", `"Ausbildung"|ngs`},
		{"ja", "ｶﾒﾗの使い方", "カメラ|使い方", ""},
	} {
		searcher := searcherOf(t, Options{}, in(c.language, page("a", "", c.text)))
		for text := range strings.SplitSeq(c.finds, "|") {
			if results := searcher.ask(Query{Text: text, Exact: true}).Results; len(results) != 1 || len(results[0].Highlights) == 0 {
				t.Errorf("%q does not find and mark %q: %+v", text, c.text, results)
			}
		}
		for text := range strings.SplitSeq(c.misses, "|") {
			if searcher.ask(Query{Text: text, Exact: true}).Total > 0 {
				t.Errorf("%q finds %q", text, c.text)
			}
		}
	}
}

func TestWhatWasTypedRanksFirst(t *testing.T) {
	for _, pair := range [][2]string{{"1,000", "1000"}, {"e-mail", "email"}, {".NET", "net"}, {"16GB", "16 GB"}, {"v2.4", "2.4"}} {
		searcher := searcherOf(t, Options{}, page("a", "", "See "+pair[1]+" here"), page("b", "", "See "+pair[0]+" here"))
		if got := ranking(searcher.ask(Query{Text: pair[0]})); got != "b a" {
			t.Errorf("%q gives %q", pair[0], got)
		}
	}
}

func TestAllOfAJoinedWordIsMarked(t *testing.T) {
	searcher := searcherOf(t, Options{}, page("a", "", "Send 1,000,000 e-mails 👍🏽 now"))
	for text, want := range map[string]string{"1000000": "1,000,000", "email": "e-mails", "👍": "👍🏽"} {
		if results := searcher.ask(Query{Text: text}).Results; len(results) != 1 || results[0].Highlights[0].of(results[0].Snippet) != want {
			t.Errorf("%q gives %+v", text, results)
		}
	}
}

func TestAPastedURLFindsItsPage(t *testing.T) {
	searcher := searcherOf(t, Options{}, page("", "Home"), page("guide/", "Guide"), page("item?id=1", "One"), page("item?id=2", "Two"),
		page("caf%C3%A9", "Café"), page("faq", "FAQ"), page("faq#returns", "Returns"),
		page("links", "", "See https://elsewhere.example/page and docs.example.com."))
	for text, want := range map[string]string{
		site:                                "Home",
		" " + site + "guide/ ":              "Guide",
		"http://www.DOCS.example.com/guide": "Guide",
		"docs.example.com/guide/#install":   "Guide",
		site + "guide/?utm_source=mail":     "Guide",
		site + "item?id=2&utm_source=mail":  "Two",
		site + "café":                       "Café",
		site + "faq#returns":                "Returns",
		site + "faq#:~:text=refund":         "FAQ",
	} {
		if results := searcher.ask(Query{Text: text}).Results; len(results) != 1 || results[0].Title != want {
			t.Errorf("%q gives %+v, want %s", text, results, want)
		}
	}
	for text, want := range map[string]string{
		"https://elsewhere.example/page": "links", "docs.example.com": "links", site + "missing": "", site + "#/route": "",
	} {
		if got := ranking(searcher.ask(Query{Text: text, Exact: true})); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if response := searcher.ask(Query{Text: site, Access: Only()}); response.Total > 0 {
		t.Errorf("a hidden page was found: %+v", response)
	}
}

func TestWordsThatNoPageHasAreRewritten(t *testing.T) {
	searcher := searcherOf(t, Options{},
		page("a", "", "Log in to our website on Node.js, for information that goes into 10 000 shoes in red, part KX2040, iPhone15."))
	for typed, want := range map[string]string{
		"nodejs": "node js", "Login websiet": "Log in website", "our web site": "our website", "web site web site": "website website",
		"info": "info*", "(info)?": "(info*)?", "kx20": "kx20*", "10000": "10 000", "red-shoes": "red shoes", "red-sheos": "red shoes",
		"iphone": "iphone*", "iphone 15": "iphone15",
		"web +site": "", "nodelog": "", "inf": "", "kx2041": "", "1000": "", "red-zebra": "red zebra", "red@shoes.com": "",
	} {
		if response := searcher.ask(Query{Text: typed}); response.Correction != want || want != "" && response.Total == 0 {
			t.Errorf("%q is corrected to %q with %d results, want %q", typed, response.Correction, response.Total, want)
		}
	}
}

func TestAShortWordIsCorrectedOnlyToOneThatFitsTheRest(t *testing.T) {
	searcher := searcherOf(t, Options{},
		page("join", "", "Membership is ten pounds a year."), page("beds", "", "Mulch is a prize for the hollyhocks, and for four roses."))
	for typed, want := range map[string]string{
		"how much is membership": "join, as ", "membership price": "join, as ", "are your roses hardy": "beds, as ",
		"membership yeer": "join, as membership year", "mulsh": "beds, as mulch", "year holyhocks": "join beds, as year hollyhocks",
	} {
		response := searcher.ask(Query{Text: typed})
		if got := ranking(response) + ", as " + response.Correction; got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}
