package console_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	searchBox = "[role=combobox]"
	titles    = ".result h2"
)

// openConsole signs in by the link that the server prints, and goes to a screen.
func openConsole(t *testing.T, screen string) tab {
	t.Helper()
	p := openTab(t, shared.server+"#token="+url.QueryEscape(adminToken))
	p.says(".tools", "Sign out")
	p.goTo(screen)
	return p
}

func (p tab) goTo(screen string) {
	p.Helper()
	p.run(script(`location.hash = %s`, "#/"+screen))
}

func TestSigningIn(t *testing.T) {
	p := openTab(t, shared.server+"#/search?q=confidential")
	p.says(".blank", "No results")

	p.click("nav a", "Index log")
	p.says("h2", "Sign in to the console")
	for _, wrong := range []string{"wrong", "żółć"} {
		p.fill("input", wrong+kb.Enter)
		p.says("[role=alert]", "not this server's admin token")
	}
	p.fill("input", adminToken+kb.Enter)
	p.shows("h1", "Index log")
	p.run(`history.back()`)
	p.shows(titles, "Purchasing")

	p.click("button", "Sign out")
	p.says(".blank", "No results")
	p.until(`localStorage.length === 0`)

	p.run(script(`location.hash = %s`, "#token="+url.QueryEscape(adminToken)))
	p.says(".tools", "Sign out")
	p.until(`location.hash === "#/search" && !navigation.entries().some((entry) => entry.url.includes("token"))`)

	p.run(`location.hash = "#token=stale"`)
	p.reports("not this server's admin token")
	p.says(".tools", "Sign out")

	p.run(`localStorage.setItem("rendex.token", "replaced")`)
	p.goTo("sources")
	p.says("h2", "Sign in to the console")

	p.run(`location.hash = "#token=stale"`)
	p.until(`location.hash === "#/sources"`)
	p.counts("[type=password]:focus", 1)
}

func TestSearching(t *testing.T) {
	p := openConsole(t, "search")
	p.fill(searchBox, "ool")
	p.until(`probe.texts("[role=option]")[0] === "oolong"`)
	p.press(kb.ArrowDown + kb.Enter)
	p.says(".total", "14 results")
	p.counts(titles, 10)
	p.click(".pager a", "2")
	p.counts(titles, 4)

	p.click(".tabs a", "<b>Notes</b>")
	p.says(".total", "2 results")
	p.click(".tabs a", "Leaves")
	p.says(".total", "12 results")
	p.click(".facets label", "green")
	p.says(".total", "4 results")
	p.until(`document.activeElement.dataset.key === "colour:green"`)
	p.choose("select", "-price")
	p.shows(titles, "Leaf 9", "Leaf 6", "Leaf 3", "Leaf 0")

	p.do(chromedp.Reload())
	p.shows(titles, "Leaf 9", "Leaf 6", "Leaf 3", "Leaf 0")
	p.run(`history.go(-2)`)
	p.says(".total", "12 results")
	p.counts(".facets :checked", 0)

	p.goTo("search?q=canisder")
	p.says(".correction", "Showing results for canister")
	p.shows(".snippet mark", "canister") // after characters of two, three and four bytes
	p.shows(".result .section[href$='/teas/storing#tins']", "Tins")
	p.until(`probe.all(".thumbnail")[0].naturalWidth === 400`)
	p.click(".correction a", "canisder")
	p.says(".blank", "No results for “canisder”")

	p.goTo("search?q=oolong&page=9")
	p.says(".blank", "The results end before this page")
	p.goTo("search?q=oolong&filter=colour")
	p.says("[role=alert]", "field:value")
}

func TestALateAnswerIsIgnored(t *testing.T) {
	p := openConsole(t, "search")
	p.run(`probe.hold("search?q=oolong")`)
	p.fill(searchBox, "oolong"+kb.Enter)
	p.until(`probe.held`)
	p.fill(searchBox, "canister"+kb.Enter)
	p.shows(titles, "Storing")
	p.run(`probe.release()`)
	p.until(`probe.delivered`)
	p.shows(titles, "Storing")
}

func TestALateSuggestionKeepsTheChoice(t *testing.T) {
	p := openConsole(t, "search")
	p.fill(searchBox, "ool")
	p.until(`probe.texts("[role=option]")[0] === "oolong"`)
	p.run(`probe.hold("suggest?q=oolo")`)
	p.press("o")
	p.until(`probe.held`)
	p.press(kb.ArrowDown)
	p.run(`probe.release()`)
	p.until(`probe.delivered`)
	p.shows("[role=option][aria-selected=true]", "oolong")
}

func TestOtherHostsDoNotLearnWhatIsRead(t *testing.T) {
	before := shared.site.foreignRequests.Load()
	p := openConsole(t, "search?q=today")
	p.shows(titles, "Special")
	p.counts(".thumbnail", 0)
	p.goTo("search?q=buyers")
	p.until(`probe.all(".thumbnail")[0]?.src.endsWith("/picture.svg")`)
	p.click("button", "Quick view")
	p.shows(".stand-in", "Theirs", "Ours")
	p.counts("dialog img", 0)
	if shared.site.foreignRequests.Load() != before {
		t.Error("another host was asked for a page's image")
	}
	p.click("button", "Load 2 images")
	p.until(`probe.all("dialog img").filter((image) => image.naturalWidth).length === 2`)
	if shared.site.foreignRequests.Load() == before {
		t.Error("the other host does not count its requests")
	}
}

func TestLongAndRightToLeftText(t *testing.T) {
	p := openConsole(t, "search?q=rooibos")
	p.counts(".result .snippet:dir(rtl)", 1)
	p.until(`probe.all(".result h2")[0].offsetHeight < 60`)
	p.click("button", "Quick view")
	p.counts(".prose:dir(rtl)", 1)
	p.until(`probe.all(".prose td")[0].offsetHeight < 50`)
	p.goTo("search?q=canister")
	p.counts(".result .snippet:dir(ltr)", 1)
}

func TestQuickViewByKeyboard(t *testing.T) {
	p := openConsole(t, "search?q=canister")
	p.shows(titles, "Storing")
	p.click(".total", "")
	p.press("jv")
	p.shows("dialog .prose h3", "Storing", "Tins")
	p.shows("dialog mark", "canister")
	p.run(`history.back()`)
	p.counts("dialog", 0)
	p.run(`history.forward()`)
	p.says("dialog", "stays fresh")
	p.press(kb.Escape)
	p.until(`location.hash === "#/search?q=canister"`)
	p.press("gl")
	p.shows("h1", "Index log")
}

func TestCrawledHTMLStaysText(t *testing.T) {
	p := openConsole(t, "search?q=markup")
	p.shows(titles, markup)
	p.says(".snippet", "<img src=x")
	p.says(".badge", markup)
	p.click("button", "Quick view")
	p.shows("dialog h2, dialog .prose > *", markup, markup, markup)
	p.counts("main img, dialog img", 0)
	p.press(kb.Escape)
	p.until(`!location.hash.includes("view")`)
	p.click(".result a", "Inspect")
	p.shows(".prose p", markup, markup)
	p.click(".tabs a", "Fields")
	p.says("dd", markup)

	// Chrome reports a handler when it parses one, also in a document that can run nothing.
	p.run(`probe.expected = "script-src-attr"`)
	p.goTo("search?q=uncleaned")
	p.click(titles, "Uncleaned")
	p.click("button", "Quick view")
	p.click(".prose h3", "Kept heading")
	p.click(".prose span", "words")
	p.counts(".prose :not(h3, p, span, mark), .prose [id], [onclick], [href^=javascript], [src^=javascript]", 0)
}

func TestStartingAndStoppingARun(t *testing.T) {
	const card = ".source[aria-label=slow] "
	gate := make(chan struct{})
	shared.site.gate.Store(gate)
	p := openConsole(t, "sources")
	p.shows(".audience", "Everyone", "Named people", "Only the administrator", "Everyone", "Everyone")
	p.says(".source[aria-label=staff]", "Groups: buyers")
	p.until(`probe.all(".source time").some((time) => new Date(time.dateTime) > Date.now())`)

	p.click(card+"button", "Start")
	p.says(card+".progress", "Rescan: 1 of 2 URLs")
	p.click(card+"button", "Stop")
	p.says(card+".facts", "Stopped after")

	close(gate)
	p.choose(card+"select", "rebuild")
	p.click(card+"button", "Start")
	p.says(card+".legend", "Rebuild finished")
	p.shows(card+".figure", "2")
	p.until(script(`probe.all(%s).at(-1).offsetHeight > 0`, card+".bar i"))
	p.click(card+"summary", "")
	p.says(card+"tbody tr:first-child", "RebuildFinished")
}

func TestAllowingALargeLoss(t *testing.T) {
	const card = ".source[aria-label=stock] "
	shared.site.soldOut.Store(false)
	p := openConsole(t, "sources")
	p.click(card+"button", "Start")
	p.shows(card+".figure", "31")
	p.says(card+".badge", "Idle")
	shared.site.soldOut.Store(true)
	p.click(card+"button", "Start")
	p.says(card+".notice", "The last run failed")
	p.says(card+".badge", "Last run failed")
	p.shows(card+".figure", "31")
	p.run(`window.confirm = () => true`)
	p.click(card+"button", "Allow the loss of")
	p.shows(card+".figure", "1")
}

func TestAnUnreachableServer(t *testing.T) {
	p := openConsole(t, "log")
	p.counts(".log", 1)
	p.run(`window.online = fetch; window.fetch = () => Promise.reject(new TypeError())`)
	p.goTo("sources")
	p.says("[role=alert]", "cannot be reached")
	p.goTo("search?q=canister")
	p.says(".blank", "cannot be reached")
	p.run(`window.fetch = online`)
	p.click("button", "Try again")
	p.shows(titles, "Storing")
}

func TestLog(t *testing.T) {
	p := openConsole(t, "log")
	p.choose("select", "teas")
	p.click(".tabs a", "Indexed")
	indexed := leaves + notes + 5
	p.says("footer", fmt.Sprint("1–50 of ", indexed))
	p.click(".pager a", "2")
	p.counts("tbody tr", indexed-50)
	p.click(".tabs a", "All")
	p.fill(".status", "404")
	p.fill("[type=search]", "/teas/m")
	p.shows(".address", shared.siteURL+"/teas/missing")
	p.fill("[type=search]", "special")
	p.until(`location.hash.includes("special")`)
	p.click("a", "Clear the filters")

	shared.site.special.Store("bergamot")
	p.shows("input", "", "")
	p.fill("[type=search]", "special")
	p.shows(".address", shared.siteURL+"/teas/special")
	p.click("button", "Re-index")
	p.reports("Indexed: ")
	p.goTo("search?q=bergamot")
	p.shows(titles, "Special")
}

func TestInspector(t *testing.T) {
	before := shared.site.planRequests.Load()
	p := openTab(t, shared.server+"app/logo.svg")
	p.run(script(`localStorage.setItem("rendex.token", %s)`, adminToken))
	p.do(chromedp.Navigate(shared.server + "#/inspect?url=" + url.QueryEscape(shared.siteURL+"/staff/plan")))
	p.says(".blank", "Press Inspect")
	// A window that holds this one can also change its address, just after any click.
	p.click("h1", "")
	p.goTo("inspect?source=staff&url=" + url.QueryEscape(shared.siteURL+"/staff/plan"))
	p.shows("select", "staff")
	p.says(".blank", "Press Inspect")
	if shared.site.planRequests.Load() != before {
		t.Error("a link to the inspector requested the page by itself")
	}
	p.click("button", "Inspect")
	p.shows(".prose p", "Purchasing", "Confidential", "Forty chests")
	p.says(".facts", "50% only from JavaScript")
	p.click(".tabs a", "Fields")
	p.says(".pairs > div", "deskBuying deskfrom owner, in the page")
	p.says(".pairs > div", "ownerin the pageBuying deskgoes into desk")
	p.says(".pairs > div", "statusscraped by .sumConfidentialForty chestsgoes into status")
	p.click(".tabs a", "Timeline")
	p.says(".waterfall", "/staff/data")

	p.click(".tabs a", "Selector")
	p.fill(".code", "p["+kb.Enter)
	p.says(".notice.bad", "p[")
	p.fill(".code", ".sum"+kb.Enter)
	p.shows(".values li", "Confidential", "Forty chests")
	p.click(".tabs a", "Screenshot")
	p.click("button", "Take a screenshot")
	p.until(`probe.all(".screenshot")[0]?.naturalWidth > 0`)

	p.fill("[data-main-field]", shared.siteURL+"/outside"+kb.Enter)
	p.says("[role=alert]", "source")
	p.run(`history.back()`)
	p.counts(".screenshot", 1)
}

func TestTheWidgetsScreen(t *testing.T) {
	p := openConsole(t, "widget")
	p.choose("[aria-label=Source]", "teas")
	p.fill("[placeholder=Search]", `Find "tea"`+kb.Tab)
	p.shows("pre", `<script src="`+shared.server+"widget.js\"\n  data-source=\"teas\"\n  data-text-search=\"Find &quot;tea&quot;\" defer></script>")
	p.fill(`[placeholder='Find "tea"']`, "canister"+kb.Enter)
	p.says("dialog .title", "Storing")
}

func TestThemesAndPhones(t *testing.T) {
	p := openConsole(t, "search")
	const background = `getComputedStyle(document.body).backgroundColor`
	first := eval[string](p, background)
	p.click("[aria-label='Light or dark theme']", "")
	p.do(chromedp.Reload(), chromedp.EmulateViewport(360, 700))
	p.counts("main", 1)
	if eval[string](p, background) == first {
		t.Errorf("the background is %s in both themes", first)
	}
	for screen, content := range map[string]string{"search?q=markup": ".result", "sources": ".chart", "log": ".log", "inspect": "form", "widget": ".box"} {
		p.goTo(screen)
		p.until(script(`probe.all(%s).length`, content))
		if width := eval[int](p, `document.documentElement.scrollWidth`); width > 360 {
			t.Errorf("%s is %d pixels wide on a phone of 360", screen, width)
		}
	}
}
