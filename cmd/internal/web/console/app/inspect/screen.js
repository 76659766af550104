import { h } from "../../shared/dom.js";
import { get, post } from "../api.js";
import { changed, go, linkTo, reachedFromWithin } from "../router.js";
import { icon } from "../ui/icons.js";
import { loader } from "../ui/load.js";
import { blank, heading, redraw, select, waiting } from "../ui/parts.js";
import { report } from "./report.js";

/**
 * @param {AbortSignal} lifetime
 * @returns {import("../router.js").Screen}
 */
export function inspectScreen(lifetime) {
  const address = h("input.input", { required: true, inputmode: "url", autocapitalize: "off", spellcheck: "false", placeholder: "https://example.com/page", "aria-label": "Address of the page", "data-main-field": true });
  const sourceChoice = h("div");
  const output = h("div.stack", { tabindex: -1 });
  const load = loader(output, lifetime);
  /** The reports of this visit to the screen, by target, so that Back reads no page again. */
  const reports = new Map();
  let shown, sources = [];

  const targetOf = (params) => ({ url: params.get("url"), source: params.get("source") ?? undefined });
  const keyOf = (params) => JSON.stringify(targetOf(params));

  function drawSources() {
    sourceChoice.hidden = sources.length < 2;
    redraw(sourceChoice, select("Source", [["", "Any source"], ...sources.map(({ name }) => [name, name])], shown.get("source")));
  }

  function read() {
    const params = shown;
    reports.delete(keyOf(params));
    redraw(output, h("div.card", {}, waiting("Reading the page as a crawl would…")));
    load(async (signal) => {
      const made = report(await post("inspect", targetOf(params), signal), targetOf(params), lifetime);
      reports.set(keyOf(params), made);
      made.update(shown);
      return made.element;
    });
  }

  function update(params) {
    const same = shown && keyOf(shown) === keyOf(params);
    shown = params;
    const known = reports.get(keyOf(params));
    known?.update(params);
    if (same) return;
    address.value = params.get("url");
    drawSources();
    if (known) load(async () => known.element);
    // Another site can link here. Only the administrator's own click may request a page with a source's login.
    else if (params.has("url") && reachedFromWithin()) read();
    else load(async () => h("div.card", {}, invitation(params.has("url"))));
  }

  function onsubmit(event) {
    event.preventDefault();
    const target = { url: address.value.trim(), source: sourceChoice.firstChild.value };
    const key = keyOf(changed(target));
    if (key === keyOf(shown)) return read();
    reports.delete(key);
    go(linkTo("inspect", target, shown));
  }

  // Without the list, the server still finds the source by the address.
  get("sources", {}, lifetime).catch(() => ({ sources })).then((answer) => {
    sources = answer.sources;
    drawSources();
  });

  const element = h("div.stack", {},
    heading("Inspector", "Reads one page as a crawl would, and stores nothing."),
    h("form.row.filters", { onsubmit }, h("div.with-icon.grow", {}, icon("globe"), address), sourceChoice, h("button.button.primary", {}, "Inspect")),
    output);
  return { element, update };
}

function invitation(hasAddress) {
  return hasAddress
    ? blank("inspect", "Ready to inspect", "Press Inspect to request this page, with its source's login if it has one.")
    : blank("inspect", "See what a crawl sees", "Enter the address of a page in one of your sources, to see its text, its fields and what it waited for, and to try selectors on it.");
}
