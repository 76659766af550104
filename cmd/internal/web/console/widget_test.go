package console_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// openHost opens a page of another origin whose widget has these attributes.
func openHost(t *testing.T, attributes string) tab {
	t.Helper()
	return openTab(t, shared.siteURL+"/host?attributes="+url.QueryEscape(attributes))
}

// unspoiled checks that the page's styles have not reached an element.
func (p tab) unspoiled(selector string) {
	p.Helper()
	p.until(script(`((style) => style.color !== "rgb(255, 0, 0)" && style.textTransform === "none")(getComputedStyle(probe.all(%s)[0]))`, selector))
}

func TestWidgetWithItsOwnBox(t *testing.T) {
	p := openHost(t, `defer data-placeholder-image="/picture.svg?placeholder" data-color="#008000"`)
	p.fill(searchBox, "ool")
	p.click("[role=option]", "oolong")
	p.shows(".status", "14 results")
	p.unspoiled(".snippet")
	p.counts("li", 10)
	p.until(`probe.all("li img")[0].src.endsWith("?placeholder") && probe.all("li img")[0].naturalWidth`)
	p.click("button", "More results")
	p.counts("li", 14)
	p.until(`probe.all("li a")[10].matches(":focus")`)
	p.counts(".footer button", 0)

	p.shows("[role=tab]", "All", "Leaves 12", "<b>Notes</b> 2")
	p.click("[role=tab]", "Leaves")
	p.shows(".status", "12 results")
	p.press(kb.ArrowRight + kb.Enter)
	p.shows("[role=tab][aria-selected=true]:focus", "<b>Notes</b> 2")
	p.counts("li", 2)

	p.fill("dialog input", "markup"+kb.Enter)
	p.shows(".title", markup)
	p.fill("dialog input", "uncleaned"+kb.Enter)
	p.click(".title", "Uncleaned")
	p.counts("[href^=javascript], [src^=javascript]", 0)
	p.fill("dialog input", "confidential"+kb.Enter)
	p.says(".status", "No results")
	p.press(kb.Escape)
	p.counts("dialog", 0)

	p.fill(searchBox, "canisder"+kb.Enter)
	p.says(".status", "Showing results for “canister”")
	p.shows(".snippet mark", "canister")
	p.click("li a", "Storing")
	p.until(`location.href.endsWith("/teas/storing#tins")`)
}

func TestWidgetWithTheSitesInput(t *testing.T) {
	p := openHost(t, `data-input="#own" data-results="#found" data-parameter="q" data-limit="3"
		data-text-results="{count} wyników" data-text-results-few="{count} wyniki" data-text-more="Więcej"`)
	p.fill("#own", "ool")
	p.says("[role=option]", "oolong")
	p.unspoiled("[role=option]")
	p.until(`getComputedStyle(probe.all("[role=listbox]")[0], "::backdrop").display === "none"`)
	p.press(kb.ArrowDown)
	p.until(`own.ariaExpanded === "true" && own.ariaActiveDescendantElement.parentNode.id === own.getAttribute("aria-controls")`)
	p.press(kb.Escape)
	p.counts("[role=listbox]", 0)
	p.press("ong")
	p.click("form button", "Go")
	p.shows(".status", "14 wyników")
	p.counts("dialog, .box", 0)

	p.do(chromedp.Reload())
	p.shows("#own", "oolong")
	p.click("button", "Więcej")
	p.counts("li", 6)
	p.click("[role=tab]", "Notes")
	p.shows(".status", "2 wyniki")

	p.run(`document.querySelector("rendex-search").remove()`)
	p.counts("li", 0)
}

func TestWidgetInAFormThatDoesMore(t *testing.T) {
	p := openHost(t, `data-input="form" data-results="#found"`)
	p.counts("#own[role=combobox]", 1)
	p.run(`own.form.append(Object.assign(document.createElement("input"), {name: "mail"}), Object.assign(document.createElement("button"), {textContent: "Subscribe"}))`)
	p.fill("#own", "canister")
	p.click("button", "Go")
	p.shows(".status", "1 result")
	p.click("button", "Subscribe")
	p.until(`location.pathname === "/elsewhere"`)
}

func TestWidgetLeavesAnInputMethodItsKeys(t *testing.T) {
	p := openHost(t, `data-input="#own" data-results="#found"`)
	p.fill("#own", "緑茶")
	for _, key := range []string{`isComposing: true`, `keyCode: 229`} {
		if !eval[bool](p, `own.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", cancelable: true, `+key+`}))`) {
			t.Errorf("the widget took an Enter with %s", key)
		}
	}
	p.press(kb.Enter)
	p.says(".title", "Storing")
}

func TestWidgetTellsTheOwnerWhatIsWrong(t *testing.T) {
	for _, c := range []struct{ origin, attributes, visitor, owner string }{
		{shared.siteURL, `data-source="uncrawled"`, "No results", `the source "uncrawled" gives no results`},
		{shared.siteURL, `data-source="staff"`, "No results", `the source "staff" gives no results`},
		{shared.siteURL, `data-source="teas" data-server="/"`, "not available", "status 404"},
		{shared.siteURL, `data-input="#found"`, "1 result", "#found matches no text input"},
		{otherOrigin(), "", "not available", `Add "` + otherOrigin() + `" to allowed_origins`},
	} {
		p := openTab(t, c.origin+"/host?attributes="+url.QueryEscape(c.attributes))
		p.fill(searchBox, "canister"+kb.Enter)
		p.says(".status", c.visitor)
		p.reports(c.owner)
	}
}

func TestWidgetLoadsImagesOnlyFromTrustedHosts(t *testing.T) {
	for hosts, trusted := range map[string]bool{"": false, "host *.localhost local*": false, "cdn.test, LocalHost": true, "*": true} {
		before := shared.site.foreignRequests.Load()
		p := openHost(t, `data-placeholder-image="/picture.svg" data-image-hosts="`+hosts+`"`)
		p.fill(searchBox, "today"+kb.Enter)
		p.until(`probe.all("li img")[0]?.naturalWidth`)
		if asked := shared.site.foreignRequests.Load() > before; asked != trusted {
			t.Errorf("with %q, the other host was asked: %t", hosts, asked)
		}
		if !trusted {
			p.reports("images on localhost are not shown")
		}
	}
}

func TestWidgetAsAnElement(t *testing.T) {
	p := openHost(t, `data-manual`)
	p.counts(searchBox, 0)
	p.run(script(`for (const source of ["teas", "staff"]) {
		const element = document.createElement("rendex-search");
		Object.assign(element.dataset, {source, textSearch: source, token: %s});
		document.body.append(element);
	}`, buyersToken(time.Hour)))
	p.fill("[placeholder=staff]", "canister"+kb.Enter)
	p.says(".status", "No results")
	p.press(kb.Escape)
	p.fill("[placeholder=teas]", "canister"+kb.Enter)
	p.says(".title", "Storing")
}

func TestWidgetIgnoresLateAnswers(t *testing.T) {
	for held, keys := range map[string]string{"suggest?q=ool": "ool", "search?q=oolong": "oolong" + kb.Enter} {
		p := openHost(t, `data-results="#found"`)
		p.run(script(`probe.hold(%s)`, held))
		p.fill(searchBox, keys)
		p.until(`probe.held`)
		p.fill(searchBox, "canister"+kb.Enter)
		p.shows(".status", "1 result")
		p.run(`probe.release()`)
		p.until(`probe.delivered`)
		p.shows(".status", "1 result")
		p.counts("[role=option]", 0)
	}
}

func TestWidgetSendsTheVisitorsToken(t *testing.T) {
	p := openHost(t, `data-token="`+buyersToken(-time.Hour)+`"`)
	p.fill(searchBox, "confidential"+kb.Enter)
	p.says(".status", "not available")
	p.run(script(`document.querySelector("rendex-search").dataset.token = %s`, buyersToken(time.Hour)))
	p.click("button", "Try again")
	p.says(".title", "Purchasing")

	p = openHost(t, `data-token-url="/token"`)
	p.fill(searchBox, "confidential"+kb.Enter)
	p.says(".title", "Purchasing")

	p = openHost(t, `data-token-url="/teas/"`)
	p.fill(searchBox, "canister"+kb.Enter)
	p.says(".title", "Storing")
}
