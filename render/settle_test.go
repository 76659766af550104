package render

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func script(code string) string { return "<script>" + code + "</script>" }

func timerCases() []pageCase {
	return []pageCase{
		{"timer", "late", script(`setTimeout(() => show("late"), 4900)`)},
		{"timer with arguments and as text", "a b", script(`setTimeout(show, 100, "a"); setTimeout("show('b')", 200)`)},
		{"timers in order", "a b c d", script(`setTimeout(show, 30, "c"); setTimeout(show, 0, "a"); setTimeout(show, 0, "b"); setTimeout(show, 3000, "d")`)},
		{"cleared timer", "", script(`clearTimeout(setTimeout(show, 10, "no")); clearInterval(setInterval(show, 10, "no"))`)},
		{"far timer", "in", script(`show("in"); setTimeout(() => out.textContent = "out", 5001)`)},
		{"far countdown", "in", script(`show("in"); let left = 60; setInterval(() => --left || (out.textContent = "out"), 1000)`)},
		{"chain of sleeps", "done", script(`(async () => { for (let i = 0; i < 3; i++) await new Promise((r) => setTimeout(r, 3000)); show("done") })()`)},
		{"five sleeps", "done", script(`(async () => { for (const ms of [0, 0, 0, 1500, 1500, 1500, 1500, 1500]) await new Promise((r) => setTimeout(r, ms)); show("done") })()`)},
		{"back-off", "done", script(`let n = 0; (function go() { say("x").then(() => ++n < 6 ? setTimeout(go, 125 * 2 ** n) : show("done")) })()`)},
		{"wrapped timers", "done", script(`const real = setTimeout; window.setTimeout = (f, ms) => real(() => f(), ms);
			(function beat() { setTimeout(beat, 100) })(); setTimeout(() => setTimeout(() => show("done"), 3000), 3000)`)},
		{"idle limit on an interval", "content", script(`show("content"); const t = Date.now(); setInterval(() => Date.now() - t > 14000 && (out.textContent = "bye"), 5000)`)},
		{"idle limit on a chain", "content", script(`show("content"); let n = 0; (function check() { ++n < 7 ? setTimeout(check, 5000) : out.textContent = "bye" })()`)},
		{"idle limit beside a heartbeat", "content", script(`show("content"); let n = 0; setInterval(() => { say("beat", 0); if (++n == 6) out.textContent = "bye" }, 3000)`)},
		{"poll that ends in less text", "done", script(`show("your job is queued"); let n = 0;
			setInterval(() => say("x").then(() => setTimeout(() => ++n == 6 && (out.textContent = "done"))), 3000)`)},
		{"signal as a timer", "done", script(`AbortSignal.timeout(3000).onabort = () => show("done")`)},
		{"borrowed timer", "done", script(`const f = out.appendChild(document.createElement("iframe")); f.contentWindow.setTimeout.call(window, show, 1000, "done"); f.remove()`)},
		{"timeline", "done", script(`const t = document.timeline.currentTime; (function next() { document.timeline.currentTime - t > 2000 ? show("done") : requestAnimationFrame(next) })()`)},
		{"clock of a late frame", "true", script(`setTimeout(() => show(Math.abs(out.appendChild(document.createElement("iframe")).contentWindow.Date.now() - Date.now()) < 2000), 4000)`)},
		{"poll on an interval", "done", script(`let n = 0; setInterval(() => say("x", 0).then(() => ++n == 6 && show("done")), 3000)`)},
		{"third tick", "done", script(`let n = 0; setInterval(() => ++n == 3 && show("done"), 2500)`)},
		{"poll that starts late", "done", script(`setTimeout(() => { const t = Date.now(), p = setInterval(() => Date.now() - t > 3000 && (clearInterval(p), show("done")), 50) }, 4500)`)},
		{"typewriter", numbered("w", 100), script(`let n = 0; const t = setInterval(() => { show("w" + n); if (++n == 100) clearInterval(t) }, 120)`)},
		{"consistent clocks", "true true true", script(`const d = Date.now(), p = performance.now();
			setTimeout(() => show([Date.now() - d, performance.now() - p, new Date() - d].map((t) => t >= 2999 && t < 4500).join(" ")), 3000)`)},
		{"Date is still Date", "true true 0 string true", script(`class Day extends Date {};
			show([new Date() instanceof Date, new Day() instanceof Day, +new Date(0), typeof Date(), new Date().constructor === Date].join(" "))`)},
		{"timeout loses to its request", "answer", script(`Promise.race([say("answer", 600), new Promise((r) => setTimeout(r, 4000, "timeout"))]).then(show)`)},
		{"timeout loses to its import", "module", script(`setTimeout(() => Promise.race([import("/say?as=module&word=module&ms=400").then((m) => m.default),
			new Promise((r) => setTimeout(r, 4000, "timeout"))]).then(show), 500)`)},
		{"frames", "done", script(`let n = 0; (function next() { ++n < 200 ? requestAnimationFrame(next) : show("done") })()`)},
		{"frame times", "done", script(`let t0; requestAnimationFrame(function next(t) { t - (t0 ??= t) < 2000 ? requestAnimationFrame(next) : show("done") })`)},
		{"idle callback", "true", script(`requestIdleCallback((d) => show(d.timeRemaining() > 0))`)},
		{"scheduler", "a b", script(`scheduler.postTask(() => "a", {delay: 3000, priority: "background"}).then(async (a) => {
			show(a); for (let i = 0; i < 200; i++) await scheduler.yield(); show("b") })`)},
		{"background tasks", "done", script(`(async () => { for (let i = 0; i < 300; i++) await scheduler.postTask(() => {}, {priority: "background"}); show("done") })()`)},
		{"window messages", "done", script(`onmessage = (e) => e.data < 500 ? postMessage(e.data + 1) : show("done"); postMessage(0)`)},
		{"port messages", "done", script(`const c = new MessageChannel(); c.port1.onmessage = (e) => e.data < 3000 ? c.port2.postMessage(e.data + 1) : show("done"); c.port2.postMessage(0)`)},
		{"exception in a timer", "after", script(`setTimeout(() => missing()); setTimeout(show, 10, "after")`)},
		{"visible to the page", "visible false", script(`show(document.visibilityState + " " + document.hidden)`)},
	}
}

func endlessCases() []pageCase {
	return []pageCase{
		{"heartbeat", "text", script(`setInterval(() => say("beat", 0), 400); say("text", 200).then(show)`)},
		{"overlapping heartbeats", "text", script(`setInterval(() => say("beat", 150), 100); show("text")`)},
		{"heartbeat by loop", "text", script(`(async () => { for (;;) { await say("beat", 0); await new Promise((r) => setTimeout(r, 500 + Math.random() * 99)) } })(); show("text")`)},
		{"timers from new text", "text", script(`function tick(n) { setTimeout("tick(" + ++n + ")", 1000) } tick(0); show("text")`)},
		{"long poll that reconnects", "text", script(`(function poll() { fetch("/live/poll?ms=300").then(poll) })(); show("text")`)},
		{"reloads for good", "text", script(`show("text"); setTimeout(() => location.reload(), 3000)`)},
		{"clock", "text", script(`setInterval(() => out.title = Date.now(), 10); show("text")`)},
		{"zero timeouts", "text", script(`(function spin() { setTimeout(spin) })(); show("text")`)},
		{"costly frames", "text", script(`(function draw() { for (const t = performance.now(); performance.now() - t < 20;); requestAnimationFrame(draw) })(); show("text")`)},
		{"endless messages", "text", script(`const c = new MessageChannel(); c.port1.onmessage = () => c.port2.postMessage(0); c.port2.postMessage(0); show("text")`)},
		{"spinner", "text", `<style>@keyframes spin { to { rotate: 1turn } } main { animation: spin 1s infinite }</style>` + script(`out.onanimationend = () => show("no"); show("text")`)},
		{"carousel", "slide", `<div id=s>slide</div>` + script(`s.ontransitionend = () => {}; s.style.transition = "opacity 1s"; setInterval(() => s.style.opacity = Math.random(), 2000)`)},
		{"long poll", "text", script(`fetch("/hang/poll"); say("text").then(show)`)},
		{"hanging script", "loaded", `<script async src="/hang/script"></script>` + script(`onload = () => show("loaded")`)},
		{"hanging blocking script", "after", `<script src="/hang/blocking"></script><p>after`},
		{"hanging frame", "loaded", `<iframe src="/hang/frame"></iframe>` + script(`onload = () => show("loaded")`)},
		{"unread answer", "200", script(`fetch("/say?word=x").then((r) => show(r.status))`)},
		{"dialogs", "false null", script(`alert(1); show(confirm("?") + " " + prompt("?")); onbeforeunload = (e) => e.preventDefault(); print()`)},
		{"popups", "text", script(`open("/hang/popup"); Object.assign(document.createElement("a"), {href: "/hang/link", target: "_blank"}).click(); show("text")`)},
		{"app-only scheme", "text", script(`show("text"); location.href = "someapp://open"`)},
		{"download", "text", script(`show("text"); location.href = "/file"`)},
		{"no content", "text", script(`show("text"); location.href = "/nothing"`)},
	}
}

func asyncCases() []pageCase {
	worker := func(code string) string {
		return fmt.Sprintf("const w = new Worker(URL.createObjectURL(new Blob([%q]))); w.onmessage = (e) => show(e.data);", code)
	}
	return []pageCase{
		{"chained requests", "a b", script(`say("a").then(show).then(() => say("b", 200)).then(show)`)},
		{"XHR", "a", script(`const x = new XMLHttpRequest(); x.open("GET", "/say?word=a&ms=200"); x.responseType = "blob"; x.onload = () => x.response.text().then(show); x.send()`)},
		{"stream", "a b c", script(`fetch("/say?word=a,b,c&ms=300").then(async (r) => { for await (const part of r.body.pipeThrough(new TextDecoderStream())) [...part].forEach(show) })`)},
		{"polled job", "ready", script(`let n = 0; (async function poll() { await say("x"); ++n < 6 ? setTimeout(poll, 700) : show("ready") })()`)},
		{"added script", "a", script(`setTimeout(() => document.head.append(Object.assign(document.createElement("script"), {src: "/say?as=script&word=a&ms=200"})), 50)`)},
		{"added style", "styled", script(`document.head.append(Object.assign(document.createElement("link"), {rel: "stylesheet", href: "/say?as=style&ms=200", onload: () => show("styled")}))`)},
		{"module", "a b", `<script type=module>import a from "/say?as=module&word=a&ms=100"; show(a); show((await import("/say?as=module&word=b&ms=100")).default)</script>`},
		{"blob module", "a", script(`setTimeout(() => import(URL.createObjectURL(new Blob(["export default 'a'"], {type: "text/javascript"}))).then((m) => show(m.default)), 99)`)},
		{"events", "a b", script(`new EventSource("/live/events?as=events&word=a,b&ms=400").onmessage = (e) => show(e.data)`)},
		{"socket", "a b", script(`new WebSocket("/live/socket?as=socket&word=a,b&ms=400").onmessage = (e) => show(e.data)`)},
		{"worker that fetches", "a", script(worker(`onmessage = async (e) => postMessage(await (await fetch(e.data)).text())`) + `w.postMessage(origin + "/say?word=a&ms=300")`)},
		{"worker that computes", "half done", script(worker(`postMessage("half"); for (const t = Date.now(); Date.now() - t < 400;); postMessage("done")`))},
		{"worker that sleeps", "late", script(worker(`setTimeout(() => postMessage("late"), 4000)`))},
		{"silent worker", "text", script(worker(`setInterval(() => {}, 100)`) + `w.postMessage(1); show("text")`)},
		{"terminated worker", "text", script(worker(`for (;;);`) + `setTimeout(() => { w.terminate(); show("text") }, 200)`)},
		{"terminated at once", "text", script(worker(``) + `w.terminate(); show("text")`)},
		{"module worker", "a", script(`new Worker("/worker.js", {type: "module"}).onmessage = (e) => show(e.data)`)},
		{"missing worker", "error", script(`new Worker("/missing.js").onerror = () => show("error")`)},
		{"shared worker", "a", script(`new SharedWorker("data:text/javascript,onconnect = (e) => setTimeout(() => e.ports[0].postMessage('a'), 200)").port.onmessage = (e) => show(e.data)`)},
		{"broadcast", "a", script(`const b = new BroadcastChannel("x"); b.onmessage = (e) => show(e.data); new BroadcastChannel("x").postMessage("a")`)},
		{"IndexedDB", "a", script(`const o = indexedDB.open("d"); o.onupgradeneeded = () => o.result.createObjectStore("s").put("a", 1);
			o.onsuccess = () => o.result.transaction("s").objectStore("s").openCursor().onsuccess = (e) => show(e.target.result.value)`)},
		{"cache storage", "a", script(`caches.open("c").then(async (c) => { await c.put("/k", new Response("a")); show(await (await c.match("/k")).text()) })`)},
		{"file system", "a", script(`navigator.storage.getDirectory().then(async (d) => { const f = await d.getFileHandle("f", {create: true}), w = await f.createWritable();
			await w.write("a"); await w.close(); show(await (await f.getFile()).text()) })`)},
		{"lock held for good", "a", script(`navigator.locks.request("l", () => new Promise(() => show("a")))`)},
		{"crypto", "32", script(`crypto.subtle.importKey("raw", new Uint8Array(8), "PBKDF2", false, ["deriveBits"]).then((k) =>
			crypto.subtle.deriveBits({name: "PBKDF2", hash: "SHA-256", salt: new Uint8Array(8), iterations: 100000}, k, 256)).then((b) => show(b.byteLength))`)},
		{"file reader", "a", script(`const r = new FileReader(); r.onload = () => show(r.result); r.readAsText(new Blob(["a"]))`)},
		{"blob stream", "a", script(`new Blob(["a"]).stream().getReader().read().then((r) => show(new TextDecoder().decode(r.value)))`)},
		{"compression", "a", script(`new Response(new Blob(["a"]).stream().pipeThrough(new CompressionStream("gzip")).pipeThrough(new DecompressionStream("gzip"))).text().then(show)`)},
		{"WebAssembly", "object", script(`WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])).then((r) => show(typeof r.instance))`)},
		{"canvas", "300", script(`document.createElement("canvas").toBlob((b) => createImageBitmap(b).then((i) => show(i.width)))`)},
		{"offline audio", "44100", script(`new OfflineAudioContext(1, 44100, 44100).startRendering().then((b) => show(b.length))`)},
		{"permissions", "string", script(`navigator.permissions.query({name: "geolocation"}).then((p) => show(typeof p.state))`)},
		{"geolocation", "refused", script(`navigator.geolocation.getCurrentPosition(() => show("found"), () => show("refused"))`)},
		{"cookie store", "a", script(`cookieStore.set("k", "a").then(() => cookieStore.get("k")).then((c) => show(c.value))`)},
		{"fonts", "x ready", `<style>@font-face { font-family: f; src: url("/say?ms=200") } main { font-family: f }</style>` + script(`show("x"); document.fonts.ready.then(() => show("ready"))`)},
		{"clock of a worker", "true", script(worker(`onmessage = (e) => postMessage(Math.abs(Date.now() - e.data) < 2000)`) + `setTimeout(() => w.postMessage(Date.now()), 4000)`)},
		{"no service worker", "false", script(`show("serviceWorker" in navigator)`)},
		{"service worker taken for granted", "0", script(`navigator.serviceWorker.register("/worker.js").then(() => navigator.serviceWorker.getRegistrations()).then((all) => show(all.length))`)},
		{"prefetch", "done", script(`document.head.append(Object.assign(document.createElement("link"), {rel: "prefetch", href: "/say?ms=300", onload: () => show("done")}))`)},
	}
}

func displayCases() []pageCase {
	const fade = `<style>@keyframes fade { to { opacity: 0 } }</style>`
	return []pageCase{
		{"transition", "opacity", `<div id=d style="transition: opacity 1s"></div>` + script(`d.addEventListener("transitionend", (e) => show(e.propertyName));
			requestAnimationFrame(() => requestAnimationFrame(() => d.style.opacity = 0))`)},
		{"transition after a timer", "end", `<div id=d style="transition: opacity 1s"></div>` + script(`d.ontransitionend = () => show("end"); setTimeout(() => d.style.opacity = 0, 1000)`)},
		{"animation", "fade", fade + `<div style="animation: fade 1s .5s" onanimationend="show(event.animationName)"></div>`},
		{"animation in a shadow root", "end", `<div id=d></div>` + script(`const r = d.attachShadow({mode: "closed"});
			r.innerHTML = '`+fade+`<b style="animation: fade 1s"></b>'; r.lastChild.onanimationend = () => show("end")`)},
		{"scripted animation", "a b", script(`out.animate({opacity: 0}, 1000).finished.then(() => { show("a"); out.animate({opacity: 1}, 1000).onfinish = () => show("b") })`)},
		{"view transition", "a b", script(`document.startViewTransition(() => show("a")).finished.then(() => show("b"))`)},
		{"resize observer", "100 200", `<div id=d style="width: 100px; height: 9px"></div>` + script(`new ResizeObserver(([e]) => { show(e.contentRect.width); d.style.width = "200px" }).observe(d)`)},
		{"image load", "40 30 true", script(`const i = new Image(); i.onload = () => show([i.naturalWidth, i.height, i.complete].join(" ")); i.src = "/picture.png"`)},
		{"image in markup", "loaded", `<img src="/picture.png" onload="show('loaded')">`},
		{"image by srcset", "loaded", `<img srcset="/picture.png 1x" onload="show('loaded')">`},
		{"picture", "loaded", `<picture><source srcset="/picture.png"><img onload="show('loaded')"></picture>`},
		{"image in SVG", "loaded", `<svg><image id=i /></svg>` + script(`i.addEventListener("load", () => show("loaded")); i.setAttribute("href", "/picture.png")`)},
		{"preloaded image", "loaded", script(`document.head.append(Object.assign(document.createElement("link"), {rel: "preload", as: "image", href: "/picture.png?p", onload: () => show("loaded")}))`)},
		{"dialog", "closed", `<dialog id=d></dialog>` + script(`d.onclose = () => show("closed"); d.showModal(); setTimeout(() => d.close(), 300)`)},
		{"image as data", "1", script(`const i = new Image(); i.onload = () => show(i.width); i.src = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="`)},
		{"missing image", "missing", `<img src="/missing.png" onload="show('loaded')" onerror="show('missing')">`},
		{"image decode", "40", script(`const i = new Image(); i.src = "/picture.png"; i.decode().then(() => show(i.naturalWidth))`)},
		{"image poll", "40", `<img id=i src="/picture.png">` + script(`const p = setInterval(() => i.complete && (clearInterval(p), show(i.naturalWidth)), 50)`)},
		{"delegated image load", "IMG", script(`document.addEventListener("load", (e) => show(e.target.tagName), true)`) + `<img src="/picture.png">`},
		{"audio", "1", script(`const a = new Audio("/sound.wav"); a.onloadedmetadata = () => show(a.duration)`)},
		{"video element", "1", `<video src="/sound.wav" onloadeddata="show(this.duration)"></video>`},
		{"load after a video", "loaded", `<video src="/sound.wav"></video>` + script(`onload = () => show("loaded")`)},
		{"first paint", "x painted", script(`show("x"); new PerformanceObserver((list, o) => { o.disconnect(); show("painted") }).observe({type: "paint", buffered: true})`)},
	}
}

// addResources serves what the cases ask for beside the site's own endpoints.
func addResources(s *site) {
	s.serve("/file", "bytes", "Content-Disposition: attachment")
	s.serve("/worker.js", `import a from "/say?as=module&word=a&ms=200"; postMessage(a)`, "Content-Type: text/javascript")
	s.mux.HandleFunc("/nothing", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	const oneSecond = "RIFF\x64\x1f\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data\x40\x1f\x00\x00"
	s.serve("/sound.wav", oneSecond+strings.Repeat("\x80", 8000), "Content-Type: audio/wav")
}

// browsers are the set-ups that must give the same text.
func browsers() map[string]func(*Options) {
	return map[string]func(*Options){
		"default":       func(*Options) {},
		"painting":      func(o *Options) { o.LoadMedia = true },
		"full Chromium": func(o *Options) { o.Chrome = fullChrome() },
	}
}

func fullChrome() string {
	path, err := FindChrome(Options{Visible: true})
	if err != nil {
		return "chromium"
	}
	return path
}

func TestPagesSettleWithAllTheirText(t *testing.T) {
	for name, browser := range browsers() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			addResources(s)
			pool := newPool(t, s, browser, func(o *Options) { o.Tabs = 6 })
			for _, cases := range [][]pageCase{endlessCases(), timerCases(), asyncCases(), displayCases(), lazyCases(), flattenCases()} {
				checkPages(t, s, pool, cases)
			}
		})
	}
}

func spans(page *Page, kind string) (found []Span) {
	for _, span := range page.Timeline {
		if span.Kind == kind {
			found = append(found, span)
		}
	}
	return found
}

func TestNearTimersAreSkippedNotSlept(t *testing.T) {
	s := newSite(t)
	page := mustRender(t, newPool(t, s), s.page(script(`setTimeout(show, 4900, "late")`)))
	wantWords(t, page, "late")
	if skips := spans(page, "timers"); len(skips) != 1 || !strings.HasPrefix(skips[0].Detail, "skipped ahead") {
		t.Errorf("timeline: %v", page.Timeline)
	}
}

func TestWaitAndWaitFor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	noNearTimers := func(o *Options) { o.NearTimers = 10 * time.Millisecond }
	url := s.page(`<div id=d></div>` + script(`setTimeout(() => d.attachShadow({mode: "closed"}).innerHTML = "<b>far</b>", 700)`))
	wantWords(t, mustRender(t, newPool(t, s, noNearTimers), url), "")
	wantWords(t, mustRender(t, newPool(t, s, noNearTimers, func(o *Options) { o.Wait = time.Second }), url), "far")
	wantWords(t, mustRender(t, newPool(t, s, noNearTimers, func(o *Options) { o.WaitFor = "b" }), url), "far")

	pool := newPool(t, s, func(o *Options) { o.WaitFor, o.PageTimeout = ".never", 3*time.Second })
	if page := mustRender(t, pool, url); !page.TimedOut || !strings.Contains(page.Ended, `".never"`) || words(page) != "far" {
		t.Errorf("got %q, ended: %s", words(page), page.Ended)
	}
}

func TestNavigationsAreFollowed(t *testing.T) {
	s := newSite(t)
	pool := newPool(t, s)
	target := s.page(script(`say("arrived").then(show)`))
	for name, body := range map[string]string{
		"at once":       script(`location.replace("` + target + `")`),
		"after load":    script(`onload = () => location.href = "` + target + `"`),
		"after a timer": script(`setTimeout(() => location.href = "` + target + `", 3000)`),
		"by form":       `<form method=post action="` + target + `"></form>` + script(`say("x").then(() => document.forms[0].submit())`),
		"by refresh":    `<meta http-equiv=Refresh content="4; URL='` + target + `'">`,
	} {
		page := mustRender(t, pool, s.page("stub"+body))
		if wantWords(t, page, "arrived"); page.URL != target || page.Status != http.StatusOK {
			t.Errorf("%s: ended at %s with status %d", name, page.URL, page.Status)
		}
	}

	reload := s.page(script(`sessionStorage.again ? show("second") : (sessionStorage.again = 1, location.reload())`))
	wantWords(t, mustRender(t, pool, reload), "second")

	file := s.serve("/list.txt", "a", "Content-Type: text/plain")
	if page := mustRender(t, pool, s.page(script(`location.href = "/list.txt"`))); page.URL != file || page.Root != nil {
		t.Errorf("a page that leads to a file gives %+v", page)
	}

	if _, err := pool.Render(t.Context(), Request{URL: s.page(script(`location.search = Date.now()`))}); err == nil || !strings.Contains(err.Error(), "navigated more than") {
		t.Errorf("a page that navigates for ever gives %v", err)
	}
}
