import { fill, h } from "../../shared/dom.js";
import { get } from "../api.js";
import { go, here, route } from "../router.js";
import { icon } from "../ui/icons.js";
import { action, field, heading, notice, select, toast } from "../ui/parts.js";

const defaultColor = "#4f46e5";

/**
 * Gives the widget's tag for the settings in a form, and shows the widget itself.
 * @param {AbortSignal} lifetime
 * @returns {import("../router.js").Screen}
 */
export function embedScreen(lifetime) {
  const text = (placeholder) => h("input.input", { placeholder, autocapitalize: "off", spellcheck: "false" });
  /** Each setting's name, its label and its control. */
  const form = [
    ["source", "Source", select("Source", [["", "All that the visitor may see"]], null)],
    ["theme", "Theme", select("Theme", [["", "Light"], ["dark", "Dark"], ["auto", "As the visitor's system"]], null)],
    ["color", "Colour", h("input.input", { type: "color" })],
    ["text-search", "Text in the box", text("Search")],
    ["image-hosts", "Other hosts to load images from", text("cdn.example.com")],
    ["placeholder-image", "Image for results without one", text("https://example.com/logo.png")],
    ["input", "Use the site's own input (selector)", text("#search")],
    ["results", "Show results in the page (selector)", text("#results")],
  ];
  const controls = Object.fromEntries(form.map(([name, , control]) => [name, control]));
  const snippet = h("pre.code-block");
  const preview = h("div.preview");
  // One promise draws the previews in order. Separate imports may end in any.
  const widget = import("../../widget.js");
  widget.catch(() => toast("bad", "The widget could not be loaded. Reload this page."));
  const privateSources = h("div", { hidden: true });
  const address = new URL("widget.js", location.href).href;
  let closed = [];

  function warn() {
    const names = closed.filter((name) => !controls.source.value || name === controls.source.value);
    fill(privateSources, notice("warn", `Anonymous visitors get no results from ${names.join(", ")}. For a visitor who is in a source's `,
      h("code", {}, "audience"), ", put their token in ", h("code", {}, "data-token"), ".")).hidden = !names.length;
  }

  function update(params) {
    const settings = Object.keys(controls).filter((name) => params.get(name)).map((name) => [name, params.get(name)]);
    for (const [name, control] of Object.entries(controls)) control.value = params.get(name) ?? (name === "color" ? defaultColor : "");
    fill(snippet, `<script src="${address}"`, settings.map(([name, value]) => `\n  data-${name}="${escaped(value)}"`), " defer></script>");
    warn();
    // The preview has no site around it, so the two selectors are left out.
    const shown = settings.filter(([name]) => name !== "input" && name !== "results");
    widget.then(() => fill(preview, h("rendex-search", Object.fromEntries(shown.map(([name, value]) => [`data-${name}`, value])))));
  }

  function onchange() {
    const values = Object.entries(controls).map(([name, { value }]) => [name, name === "color" && value === defaultColor ? "" : value.trim()]);
    go(here(Object.fromEntries(values)), { replace: true });
  }

  async function copy() {
    getSelection().selectAllChildren(snippet);
    if (!navigator.clipboard) return toast("info", "The tag is selected. Press Ctrl-C to copy it.");
    await navigator.clipboard.writeText(snippet.textContent);
    toast("info", "Copied.");
  }

  get("sources", {}, lifetime).then(({ sources }) => {
    controls.source.append(...sources.map(({ name }) => h("option", { value: name, selected: name === route().params.get("source") }, name)));
    closed = sources.filter(({ audience }) => !audience.everyone).map(({ name }) => name);
    warn();
  }, (error) => lifetime.aborted || toast("bad", error.message));

  const element = h("div.stack", {},
    heading("Widget", "A search box for any site, in one tag."),
    h("div.stack.embed", {},
      h("form.card.padded.stack", { "aria-label": "Settings", onchange, onsubmit: (event) => event.preventDefault() },
        form.map(([, label, control]) => field(label, control))),
      h("div.stack", {},
        h("section.card", {},
          h("header", {}, h("h2.grow", {}, "Paste this where the box should be"), h("button.button.primary", { onclick: action(copy) }, icon("copy"), "Copy")),
          h("div.padded.stack", {}, snippet, h("p.muted", {}, "Visitors must be able to reach this address, and the site's origin must be in the server's ", h("code", {}, "allowed_origins"), "."), privateSources)),
        h("section.card", {}, h("header", {}, h("h2", {}, "Try it, as an anonymous visitor")), preview))));
  return { element, update };
}

/** @param {string} value */
function escaped(value) {
  return value.replaceAll("&", "&amp;").replaceAll('"', "&quot;").replaceAll("<", "&lt;");
}
