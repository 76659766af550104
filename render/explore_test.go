package render

import (
	"slices"
	"strings"
	"testing"
)

// virtualList is a list of 200 rows that holds only those in view. draw is given the first row's number.
func virtualList(draw string) string {
	return `<div id=box style="height: 300px; overflow: auto"><div id=list style="height: 6000px; position: relative"></div></div>` + script(`
		const row = (n) => Object.assign(document.createElement("div"), {textContent: "r" + n, style: "position: absolute; top: " + n * 30 + "px"});
		const range = (first) => Array.from({length: Math.min(11, 200 - first)}, (_, i) => first + i);
		const draw = () => (`+draw+`)(Math.floor(box.scrollTop / 30));
		box.addEventListener("scroll", () => requestAnimationFrame(draw)); draw()`)
}

func lazyCases() []pageCase {
	const tall = `<div style="height: 5000px"></div>`
	const feed = `<style>p { height: 1000px }</style><div id=end></div>`
	return []pageCase{
		{"sections that load when opened", "a b", `<details name=faq id=a></details><details name=faq id=b></details>` +
			script(`for (const d of [a, b]) d.ontoggle = async () => d.textContent = d.open ? await say(d.id) : ""`)},
		{"accordion that empties what it closes", "a b c", `<details id=a open><p>a</p></details><details id=b></details><details id=c></details>` +
			script(`for (const d of [a, b, c]) d.ontoggle = async () => {
				if (!d.open) return d.replaceChildren(); for (const other of [a, b, c]) other.open = other == d;
				const text = await say(d.id); if (d.open) d.innerHTML = "<p>" + text + "</p>" }`)},
		{"below the fold", "lazy", tall + `<div id=d>placeholder</div>` + script(`new IntersectionObserver(([e]) => e.isIntersecting && say("lazy").then((t) => d.textContent = t)).observe(d)`)},
		{"each section once", "a b c", `<style>section { height: 2000px }</style><section id=a></section><section id=b></section><section id=c></section>` +
			script(`const o = new IntersectionObserver((es) => es.forEach((e) => e.isIntersecting && e.target.append(e.target.id))); [a, b, c].forEach((s) => o.observe(s))`)},
		{"hidden sentinel", "", `<div id=d hidden></div>` + script(`new IntersectionObserver(([e]) => e.isIntersecting && show("no")).observe(d)`)},
		{"sentinel", numbered("p", 8), feed + script(`let n = 0; new IntersectionObserver(([e]) => e.isIntersecting && n < 8 && say("p" + n++).then(show)).observe(end)`)},
		{"last item", numbered("p", 8), feed + script(`let n = 0; const o = new IntersectionObserver(([e]) => { if (e.isIntersecting && n < 8) { o.disconnect();
			setTimeout(() => { show("p" + n++); o.observe(out.lastChild) }, 900) } }); o.observe(end)`)},
		{"scroll listener", numbered("p", 8), feed + script(`let n = 0, t; show("p" + n++);
			onscroll = () => { clearTimeout(t); t = setTimeout(() => innerHeight + scrollY > document.body.offsetHeight - 50 && n < 8 && show("p" + n++), 800) }`)},
		{"only while in view", "seen", tall + `<div id=d>placeholder</div>` + tall + script(`document.addEventListener("scroll", () => {
			const {top} = d.getBoundingClientRect(); if (top > 0 && top < innerHeight) d.textContent = "seen" })`)},
		{"inner scroller", "more", `<div style="height: 200px; overflow: auto" onscroll="this.scrollTop > 4700 && !out.textContent && show('more')">` + tall + `</div>`},
		{"sideways scroller", "more", `<div id=d style="overflow: auto"><div style="width: 9000px; height: 9px"></div></div>` +
			script(`d.onscroll = () => d.scrollLeft > 7000 && !out.textContent && show("more")`)},
		{"lazy frame", "framed", tall + tall + `<iframe loading=lazy src="/say?as=page&word=framed"></iframe>`},
		{"sentinel with a count", numbered("p", 4) + " 400", feed + script(`let n = 0; new IntersectionObserver(([e]) => e.isIntersecting && n < 4 && (show("p" + n++), end.textContent = n * n * 25)).observe(end)`)},
		{"short batches", numbered("p", 4), tall + `<div id=list></div><div id=end></div>` + script(`let n = 0;
			new IntersectionObserver(([e]) => e.isIntersecting && n < 4 && (list.appendChild(document.createElement("div")).textContent = "p" + n++)).observe(end)`)},
		{"one section at a time", "a b", tall + `<div id=a></div>` + tall + `<div id=b></div>` + script(`let busy; const o = new IntersectionObserver(([e]) => {
			if (busy || !e.isIntersecting || e.boundingClientRect.top > innerHeight) return; busy = true; o.unobserve(e.target);
			say(e.target.id).then((t) => { e.target.textContent = t; busy = false }) }); o.observe(a); o.observe(b)`)},
		{"polled position", "seen", tall + `<div id=d></div>` + script(`setInterval(() => d.getBoundingClientRect().top < innerHeight && (d.textContent = "seen"), 200)`)},
		{"upwards", "p0 p1 p2", `<div id=d style="height: 300px; overflow: auto"></div>` + script(`let n = 2; const more = () => {
			d.prepend(Object.assign(document.createElement("p"), {textContent: "p" + n--, style: "height: 900px"})); d.scrollTop = 600 }; more(); d.onscroll = () => d.scrollTop < 50 && n >= 0 && more()`)},
		{"list that opens in its middle", numbered("r", 200), virtualList(`(first) => list.replaceChildren(...range(first).map(row))`) + script(`box.scrollTop = 3000; draw()`)},
		{"names taken by the page", "lazy", tall + `<div id=d></div>` + script(`const URL = 1, navigation = [], innerHeight = 0; function Event() {} function DOMRect() {}
			new IntersectionObserver(([e]) => e.isIntersecting && addEventListener("scroll", () => d.textContent = "lazy")).observe(d)`)},
		{"waits for the wheel", "moved", script(`addEventListener("wheel", () => show("moved"), {once: true})`)},
		{"waits for the mouse", "moved", script(`addEventListener("mousemove", () => show("moved"), {once: true})`)},
		{"clock beside a scroll", "tock", `<b id=b>0</b>` + tall + script(`let n = 0; onscroll = () => b.textContent = scrollY > 0 && scrollY < 4000 ? ++n : "tock"`)},
		{"list that rebuilds", numbered("r", 200), virtualList(`(first) => list.replaceChildren(...range(first).map(row))`)},
		{"list that rebuilds a wrapper", numbered("r", 200), virtualList(`(first) => { const w = document.createElement("div"); w.append(...range(first).map(row)); list.replaceChildren(w) }`)},
		{"list that keeps rows", numbered("r", 200), virtualList(`(first) => { const want = range(first); window.rows ??= new Map();
			for (const [n, r] of rows) if (!want.includes(n)) { r.remove(); rows.delete(n) }
			for (const n of want) if (!rows.has(n)) list.append(rows.set(n, row(n)).get(n)) }`)},
		{"list that takes rows apart", numbered("r", 200), virtualList(`(first) => { const old = [...list.children];
			list.replaceChildren(...range(first).map(row)); old.forEach((r) => r.textContent = "") }`)},
		{"list that recycles", numbered("r", 200), virtualList(`(first) => range(Math.min(first, 189)).forEach((n, i) => { const r = list.children[i] ?? list.appendChild(row(n));
			r.firstChild.data = "r" + n; r.style.top = n * 30 + "px" })`)},
	}
}

func TestEndlessFeedStopsAtTheLimit(t *testing.T) {
	s := newSite(t)
	pool := newPool(t, s, func(o *Options) { o.ScrollLimit = 5 })
	const feed = `<style>p { height: 1000px }</style><div id=end></div>`
	for name, code := range map[string]string{
		"observer": `new IntersectionObserver(([e]) => e.isIntersecting && show("p")).observe(end)`,
		"listener": `show("p"); onscroll = () => innerHeight + scrollY > document.body.offsetHeight - 50 && show("p")`,
	} {
		page := mustRender(t, pool, s.page(feed+script(code)))
		if n := len(strings.Fields(words(page))); !page.Limited || !strings.Contains(page.Ended, "scroll limit of 5") || n < 5 || n > 7 {
			t.Errorf("%s: %d batches, ended: %s", name, n, page.Ended)
		}
	}
}

func TestEndlessTreeOfSectionsStopsAtTheLimit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pool := newPool(t, s, func(o *Options) { o.ScrollLimit = 1 })
	page := mustRender(t, pool, s.page(`<div id=tree></div>`+script(`const grow = (parent) => { for (let i = 0; i < 2; i++) {
		const d = parent.appendChild(document.createElement("details")); d.innerHTML = "<summary>branch</summary>"; d.ontoggle = () => grow(d) } }; grow(tree)`)))
	if branches := strings.Count(words(page), "branch"); branches != 2+2*10 || !page.Limited {
		t.Errorf("got %d branches, limited: %t", branches, page.Limited)
	}
}

func TestScrollingDoesNotChangeThePagesURL(t *testing.T) {
	s := newSite(t)
	url := s.page(`<div style="height: 5000px"></div><div id=d></div>` +
		script(`new IntersectionObserver(([e]) => e.isIntersecting && setTimeout(() => history.replaceState(null, "", "/next-article"))).observe(d)`))
	if page := mustRender(t, newPool(t, s), url); page.URL != url {
		t.Errorf("got %s", page.URL)
	}
}

func TestClicks(t *testing.T) {
	s := newSite(t)
	pool := newPool(t, s, func(o *Options) { o.Click = []string{".more", "[role=tab]"} })
	checkPages(t, s, pool, []pageCase{
		{"load more", numbered("p", 6), `<button class=more id=b></button>` + script(`let n = 0; b.onclick = () => say("p" + n).then((t) => { show(t); b.hidden = ++n == 6 })`)},
		{"rebuilt list and button", numbered("p", 6), script(`let n = 3; (function draw() {
			out.innerHTML = "<ul>" + Array.from({length: n}, (_, i) => "<li>p" + i).join("") + "</ul>" + (n < 6 ? "<button class=more></button>" : "");
			out.lastChild.onclick = () => { n++; draw() } })()`)},
		{"pager", "p1 p2 p3 p0", `<button class=more id=b></button>` + script(`let n = 0; (b.onclick = () => out.innerHTML = "<p>p" + n++ % 4)()`)},
		{"tabs", "first second third", `<button role=tab id=second></button><button role=tab id=third></button>` + script(`show("first");
			onclick = (e) => { out.innerHTML = "<i>loading</i>"; say(e.target.id).then((t) => out.innerHTML = "<p>" + t) }`)},
		{"in a shadow root", "opened", `<div id=d></div>` + script(`const r = d.attachShadow({mode: "closed"}); r.innerHTML = "<button class=more></button>";
			r.firstChild.onmousedown = () => out.textContent = "opened"`)},
	})

	const app = `<button role=tab id=a></button><button role=tab id=b></button><script>
		const draw = () => out.textContent = location.pathname.startsWith("/route") ? "other page" : "home"; onpopstate = draw; draw();`
	for name, c := range map[string]struct {
		code   string
		routes []string
	}{
		"pushState":    {`onclick = (e) => { history.pushState(null, "", "/route/" + e.target.id); draw() }`, []string{"/route/a", "/route/b"}},
		"replaceState": {`onclick = (e) => { history.replaceState(null, "", "/route/" + e.target.id); draw() }`, []string{"/route/a", "/route/b"}},
		"location":     {`onclick = (e) => location.href = "/route/" + e.target.id`, []string{"/route/a", "/route/b"}},
		"window.open":  {`onclick = (e) => open("/route/" + e.target.id)`, []string{"/route/a", "/route/b"}},
	} {
		url := s.page(app + c.code + "</script>")
		page := mustRender(t, pool, url)
		wantWords(t, page, "home")
		for _, route := range c.routes {
			if page.URL != url || !slices.Contains(page.Routes, s.URL+route) {
				t.Errorf("%s: ended at %s with the routes %v", name, page.URL, page.Routes)
			}
		}
	}
}
