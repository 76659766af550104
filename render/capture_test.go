package render

import (
	"bytes"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func flattenCases() []pageCase {
	const declared = `<div><template shadowrootmode=closed><p>a</p><slot></slot></template><p>b</p></div>`
	return []pageCase{
		{"named slots", "a b fallback c", `<div id=h><p slot=two>c</p><p slot=none>no</p><p slot=one>a</p></div>` +
			script(`h.attachShadow({mode: "open"}).innerHTML = "<slot name=one>no</slot><p>b</p><slot name=x>fallback</slot><slot name=two></slot>"`)},
		{"no slot", "shadow", `<div id=h>light</div>` + script(`h.attachShadow({mode: "closed"}).textContent = "shadow"`)},
		{"forwarded slot", "a light b", `<div id=h>light</div>` + script(`const r = h.attachShadow({mode: "closed"}); r.innerHTML = "<div><slot></slot></div>";
			r.firstChild.attachShadow({mode: "closed"}).innerHTML = "<p>a</p><slot></slot><p>b</p>"`)},
		{"slotted component", "a inner b", `<div id=h><span id=c></span></div>` + script(`c.attachShadow({mode: "open"}).textContent = "inner";
			h.attachShadow({mode: "open"}).innerHTML = "<p>a</p><slot></slot><p>b</p>"`)},
		{"manual slot", "c a", `<div id=h><p>a</p><p>b</p><p>c</p></div>` + script(`const r = h.attachShadow({mode: "closed", slotAssignment: "manual"});
			r.innerHTML = "<slot></slot>"; r.firstChild.assign(h.children[2], h.children[0])`)},
		{"declared closed root", "a b", declared},
		{"closed root from a string", "a b", script(`out.setHTMLUnsafe("` + declared + `")`)},
		{"cloned closed root", "a", script(`const d = document.createElement("div"); d.attachShadow({mode: "closed", clonable: true}).textContent = "a"; out.append(d.cloneNode(true))`)},
		{"declared closed root in a frame", "a b", `<iframe srcdoc="` + declared + `"></iframe>`},
		{"not content", "", `<noscript>a</noscript><template>b</template><style>/* c */</style><!-- d --><iframe>e</iframe>`},
		{"frames in order", "a b c d", `<p>a</p><iframe srcdoc="<p>b</p><iframe src='/say?as=page&word=c&ms=200'></iframe>"></iframe><p>d</p>`},
		{"timer in a frame", "late", `<iframe srcdoc="<script>setTimeout(() => document.body.append('late'), 3000)</script>"></iframe>`},
		{"message from a frame", "a", script(`onmessage = (e) => e.source == frames[0] && setTimeout(show, 2000, e.data)`) +
			`<iframe sandbox=allow-scripts srcdoc="<script>setTimeout(() => parent.postMessage('a', '*'), 2000)</script>"></iframe>`},
		{"frame beats its parent's timeout", "a", script(`const t = setTimeout(show, 4500, "timeout"); onmessage = (e) => { clearTimeout(t); show(e.data) }`) +
			`<iframe srcdoc="<script>setTimeout(() => parent.postMessage('a', '*'), 1500)</script>"></iframe>`},
		{"frame that navigates", "a", `<iframe srcdoc="<script>setTimeout(() => location.href = '/say?as=page&word=a', 1000)</script>stub"></iframe>`},
		{"written frame", "a", `<iframe id=f></iframe>` + script(`f.contentDocument.write("<p>a</p>"); f.contentDocument.close()`)},
		{"frame without scripts", "a", `<iframe sandbox srcdoc="<p>a</p>"></iframe>`},
		{"frame in a shadow root", "a", `<div id=h></div>` + script(`h.attachShadow({mode: "closed"}).innerHTML = '<iframe srcdoc="a"></iframe>'`)},
		{"removed frame", "", `<iframe id=f srcdoc="a<script>setInterval(() => {}, 10)</script>"></iframe>` + script(`setTimeout(() => f.remove(), 500)`)},
		{"frames not meant to be seen", "tab", `<iframe hidden srcdoc=a></iframe><iframe width=0 height=0 srcdoc=b></iframe><div hidden><iframe srcdoc=tab></iframe></div>`},
		{"copies of slides", "a b", `<p class="slick-slide slick-cloned">b<p class=slick-slide>a<p class=git-clone>b<p class="swiper-slide swiper-slide-duplicate">a`},
		{"missing frame", "", `<iframe src="/missing"></iframe>`},
		{"object", "a", `<object data="/say?as=page&word=a"></object>`},
		{"rewritten document", "a", script(`onload = () => { document.write("<p>a</p>"); document.close() }`)},
		{"clobbered names", "a", `<form><input name=firstChild><input name=nodeType><input name=localName>a</form><img name=documentElement><img name=readyState>`},
		{"deep tree", "a", script(`let e = out; for (let i = 0; i < 1500; i++) e = e.appendChild(document.createElement("b")); e.append("a")`)},
		{"long text", strings.Repeat("ab", 20000), script(`show("ab".repeat(20000))`)},
		{"broken surrogate", "a\ufffd", script(`show("a\ud800")`)},
		{"patched built-ins", "a b", `<div id=h></div>` + script(`const r = h.attachShadow({mode: "closed"}), late = setTimeout.bind(window);
			const broken = () => { throw new Error("patched") };
			for (const o of [Array.prototype, Map.prototype, Set.prototype, WeakMap.prototype, String.prototype, RegExp.prototype, Promise.prototype,
				JSON, Math, Reflect, Function.prototype].reverse())
				for (const k of Object.getOwnPropertyNames(o)) try { if (k != "constructor" && typeof o[k] == "function") o[k] = broken } catch {}
			for (const k of ["firstChild", "nextSibling", "childNodes", "nodeType"]) Object.defineProperty(Node.prototype, k, {get: broken});
			Array.prototype.toJSON = Array.from = Element.prototype.getAttribute = window.Promise = window.Map = window.Set = window.setTimeout = broken;
			show("a"); late(() => r.append("b"), 1000)`)},
	}
}

func find(t *testing.T, page *Page, id string) *html.Node {
	t.Helper()
	for n := range page.Root.Descendants() {
		if value, _ := attribute(n, "id"); value == id {
			return n
		}
	}
	t.Fatalf("no element has the id %s", id)
	return nil
}

func attribute(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func TestTreeMarksWhatMarkupCannotShow(t *testing.T) {
	s := newSite(t)
	page := mustRender(t, newPool(t, s), s.page(`<div id=host></div><div id=forged data-rendex-shadow></div>
		<p><span id=initial>H</span>ello <span id=letter style="display: inline-block">w</span>orld</p>
		<p style="display: flex"><span id=item>one</span><span>two</span></p>
		<iframe id=frame src="/say?as=page&word=x"></iframe>`+script(`host.attachShadow({mode: "open"})`)))
	for _, c := range []struct {
		id, mark string
		want     bool
	}{
		{"host", ShadowAttr, true}, {"forged", ShadowAttr, false},
		{"initial", BlockAttr, false}, {"letter", BlockAttr, false}, {"item", BlockAttr, true},
		{"frame", FrameAttr, true},
	} {
		if _, marked := attribute(find(t, page, c.id), c.mark); marked != c.want {
			t.Errorf("%s has %s: %v", c.id, c.mark, marked)
		}
	}
	if base, _ := attribute(find(t, page, "frame"), FrameAttr); base != s.URL+"/say?as=page&word=x" {
		t.Errorf("the frame's base is %s", base)
	}
}

func TestFieldIsHiddenWhileABoxOfNoSizeClipsIt(t *testing.T) {
	s := newSite(t)
	page := mustRender(t, newPool(t, s), s.page(`<style>.shut { height: 0; overflow: hidden }</style>
		<div class=shut><div><input id=clipped type=password></div></div>
		<div class=shut><input id=fixed type=password style="position: fixed; top: 0"></div>
		<div style="height: 0"><input id=overflowing type=password></div>`))
	for id, want := range map[string]bool{"clipped": true, "fixed": false, "overflowing": false} {
		if _, hidden := attribute(find(t, page, id), HiddenAttr); hidden != want {
			t.Errorf("%s: hidden is %t", id, hidden)
		}
	}
}

func TestOtherOriginsFramesAreReadOnlyOnRequest(t *testing.T) {
	s, other := newSite(t), newSite(t)
	pool := newPool(t, s)
	frame := strings.Replace(other.page(script(`setTimeout(show, 2000, "theirs")`)), "127.0.0.1", "localhost", 1)
	url := s.page(`<p>ours</p><iframe src="` + frame + `"></iframe>`)
	wantWords(t, mustRender(t, pool, url), "ours")

	page, err := pool.Render(t.Context(), Request{URL: url, ReadFrame: func(u string) bool { return u == frame }})
	if err != nil {
		t.Fatal(err)
	}
	wantWords(t, page, "ours theirs")
}

func TestStrictPoliciesDoNotBreakTheCapture(t *testing.T) {
	s := newSite(t)
	pool := newPool(t, s)
	const body = `<p>a</p><iframe src="/say?as=page&word=b"></iframe><script nonce=n>setTimeout(() => document.body.append("c"), 900)</script>`
	wantWords(t, mustRender(t, pool, s.serve("/strict", body,
		"Content-Security-Policy: default-src 'none'; script-src 'nonce-n'; frame-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'")), "a b c")
	wantWords(t, mustRender(t, pool, s.serve("/sandboxed", body, "Content-Security-Policy: sandbox")), "a b")
}

func TestCaptureLeavesThePageAlone(t *testing.T) {
	s := newSite(t)
	url := s.page(`<div id=h><b>a</b><b>b</b></div><iframe srcdoc=c></iframe>` + script(`const r = h.attachShadow({mode: "closed"}); r.innerHTML = "<slot></slot>";
		onload = () => [document, r].forEach((root) => new MutationObserver((_, o) => { o.disconnect(); show("changed") })
			.observe(root, {subtree: true, childList: true, attributes: true, characterData: true}))`))
	var captures []string
	_, err := newPool(t, s).Render(t.Context(), Request{URL: url, Inspect: func(page *Page) bool {
		captures = append(captures, words(page))
		return len(captures) < 3
	}})
	if got := strings.Join(captures, ", "); err != nil || got != "a b c, a b c, a b c" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHandedDocumentIsNotRequestedAgain(t *testing.T) {
	s := newSite(t)
	pool, url := newPool(t, s, oneTab), s.page("from the server")
	for _, word := range []string{"first", "second"} {
		page, err := pool.Render(t.Context(), Request{URL: url, Document: &Document{
			Status: http.StatusOK,
			Header: http.Header{"Content-Type": {"text/html"}, "Cache-Control": {"max-age=999"}, "Set-Cookie": {"old=1"}},
			Body:   []byte(prelude + `<p><template shadowRootMode=closed>closed</template></p>` + script(`show("`+word+`" + document.cookie)`)),
		}})
		if err != nil {
			t.Fatal(err)
		}
		wantWords(t, page, word+" closed")
	}
	if n := s.count("/page1"); n != 0 {
		t.Errorf("the page was requested %d times", n)
	}
}

func TestScreenshotShowsTheWholePage(t *testing.T) {
	s := newSite(t)
	url := s.page(`<style>body { margin: 0; height: 2000px; background: #f00 }</style>`)
	page, err := newPool(t, s).Render(t.Context(), Request{URL: url, Screenshot: true})
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(page.Screenshot))
	if err != nil {
		t.Fatal(err)
	}
	if r, g, _, _ := picture.At(5, 1995).RGBA(); picture.Bounds().Dx() != 1280 || r != 0xffff || g != 0 {
		t.Errorf("a picture of %v, ending in %v", picture.Bounds(), picture.At(5, 1995))
	}
}
