package console_test

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rendex/rendex/cmd/internal/web"
)

// markup is the title, the heading, the text and a field of one page. It must be shown just so, and never run.
const markup = `<img src=x onerror="window.ran='text'"><script>window.ran='script'</script> markup`

const rawHTML = `<h2 onclick="window.ran='click'" id="suggestions">Kept heading</h2><script>window.ran='script'</script>
<p>Uncleaned <a href="javascript:window.ran='link'">words</a><img src="x" onerror="window.ran='image'"></p>
<iframe srcdoc="<script>parent.ran='frame'</script>"></iframe><svg onload="window.ran='svg'"></svg><form><input autofocus></form>`

// leaves and notes are the numbers of pages in the two groups. Together they fill more than a page of the log.
const (
	leaves = 12
	notes  = 45
)

// site is what is crawled, and what the widget is put on.
type site struct {
	*http.ServeMux
	// special is the word on the page that changes.
	special atomic.Value
	// gate holds back one page of the slow source until it is closed.
	gate atomic.Value
	// soldOut takes the pages of the stock source away.
	soldOut atomic.Bool
	// planRequests and tokenRequests count the requests for /staff/plan and /token.
	planRequests, tokenRequests atomic.Int64
	// foreignRequests counts those for an image that two pages have from another host.
	foreignRequests atomic.Int64
}

func newSite() *site {
	s := &site{ServeMux: http.NewServeMux()}
	s.special.Store("jasmine")
	s.addTeas()
	s.page("/staff/{$}", func(*http.Request) string {
		return fmt.Sprintf(`<title>Staff</title><meta property="og:image" content="%s/foreign.svg"><p>For buyers. <a href="plan">Next</a>
			<img src="%[1]s/foreign.svg" alt="Theirs" width="400" height="300"><img src="/picture.svg" alt="Ours" width="400" height="300">`, otherOrigin())
	})
	s.HandleFunc("/foreign.svg", func(w http.ResponseWriter, r *http.Request) {
		s.foreignRequests.Add(1)
		picture(w, r)
	})
	s.page("/staff/plan", func(*http.Request) string {
		s.planRequests.Add(1)
		return `<title>Purchasing</title><meta name="owner" content="Buying desk"><h1>Purchasing</h1><p class="sum">Confidential</p><p class="sum" id="late"></p>
			<script>fetch("/staff/data").then((r) => r.text()).then((text) => { late.textContent = text })</script>`
	})
	s.HandleFunc("/staff/data", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Forty chests") })
	s.page("/slow/{$}", func(*http.Request) string { return `<title>Slow</title><p>Patience. <a href="held">Next</a>` })
	s.page("/slow/held", func(r *http.Request) string {
		select {
		case <-s.gate.Load().(chan struct{}):
		case <-r.Context().Done():
		}
		return `<title>Held</title><p>At last.`
	})
	s.addStock()
	s.addHost()
	return s
}

func (s *site) page(pattern string, body func(*http.Request) string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, `<!doctype html><html lang="en">`, body(r))
	})
}

func (s *site) addTeas() {
	escaped := html.EscapeString(markup)
	pages := map[string]string{
		"markup": fmt.Sprintf(`<title>%s</title><meta name="colour" content="%[1]s"><h1>%[1]s</h1><p>%[1]s`, escaped),
		"arabic": `<title>Rooibos ` + strings.Repeat("شاي أحمر ", 40) + `</title><p>Rooibos هو شاي أحمر من جنوب أفريقيا.<table><tr>` +
			strings.Repeat("<td>مشروبات", 30) + `</table>`,
		"storing": `<title>Storing</title><meta property="og:image" content="/picture.svg"><h1>Storing</h1><p>` + strings.Repeat("Keep it dry and dark. ", 30) +
			`<h2 id="tins">Tins</h2><p>Thé 緑茶 🍵 stays fresh in a canister for a year.`,
	}
	for i := range leaves {
		pages[fmt.Sprint("leaf-", i)] = fmt.Sprintf(`<title>Leaf %d</title><meta name="colour" content="%s"><meta name="price" content="%[1]d">
			<meta property="og:image" content="/lost.png"><p>An oolong of grade %[1]d.`, i, []string{"green", "black", "black"}[i%3])
	}
	for i := range notes {
		pages[fmt.Sprint("note-", i)] = fmt.Sprintf(`<title>Note %d</title><p>Remark %[1]d on %s.`, i, map[bool]string{true: "oolong", false: "water"}[i < 2])
	}
	index := `<title>Teas</title><p>All of them. <a href="special">Next</a> <a href="missing">Next</a>`
	for name, body := range pages {
		s.page("/teas/"+name, func(*http.Request) string { return body })
		index += fmt.Sprintf(` <a href="%s">Next</a>`, name)
	}
	s.page("/teas/{$}", func(*http.Request) string { return index })
	s.page("/teas/special", func(*http.Request) string {
		return fmt.Sprintf(`<title>Special</title><meta property="og:image" content="%s/foreign.svg"><p>Today it is %s`, otherOrigin(), s.special.Load())
	})
	s.HandleFunc("/picture.svg", picture)
}

func picture(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "image/svg+xml")
	fmt.Fprint(w, `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"/>`)
}

// otherOrigin is the site under another host name, which allowed_origins does not list.
func otherOrigin() string {
	return strings.Replace(shared.siteURL, "127.0.0.1", "localhost", 1)
}

func (s *site) addStock() {
	s.page("/stock/{$}", func(*http.Request) string {
		index := `<title>Stock</title><p>Crates.`
		for i := 0; i < 30 && !s.soldOut.Load(); i++ {
			index += fmt.Sprintf(` <a href="%d">Next</a>`, i)
		}
		return index
	})
	s.HandleFunc("/stock/{crate}", func(w http.ResponseWriter, r *http.Request) {
		if s.soldOut.Load() {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, `<!doctype html><title>Crate %s</title><p>Crate %[1]s is full.`, html.EscapeString(r.PathValue("crate")))
	})
}

// addHost serves a page with the widget's tag, under a strict policy and with styles that would spoil it.
func (s *site) addHost() {
	s.HandleFunc("/host", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", fmt.Sprintf("default-src 'none'; script-src %s; connect-src 'self' %[1]s; img-src 'self' %[2]s; "+
			"style-src 'nonce-own'; require-trusted-types-for 'script'; trusted-types 'none'", shared.server, otherOrigin()))
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprintf(w, `<!doctype html><html lang="pl"><title>Host</title>
			<style nonce="own">* { color: rgb(255, 0, 0) !important; text-transform: uppercase !important } form { overflow: hidden }
				::backdrop { display: block !important; background: red !important }</style>
			<script src="%swidget.js" %s></script>
			<form action="/elsewhere"><input id="own" aria-label="Find"><button>Go</button></form><div id="found"></div>`, shared.server, r.FormValue("attributes"))
	})
	// Every other token has expired, from the first on.
	s.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) {
		life := time.Hour
		if s.tokenRequests.Add(1)%2 == 1 {
			life = -time.Hour
		}
		fmt.Fprintln(w, buyersToken(life))
	})
}

func buyersToken(life time.Duration) string {
	token, err := web.Issue(tokenSecret, "buyer", []string{"buyers"}, time.Now().Add(life))
	if err != nil {
		panic(err)
	}
	return token
}
