import { directionOf, fill, h, webURL } from "../shared/dom.js";
import { latest } from "../shared/latest.js";
import { cutAt, imagesOf, marked, readableURL, sectionOf, thumbnail, titleOf } from "../shared/result.js";

/**
 * The results of a search, with their group tabs and the button for more.
 * @param {import("./suggest.js").Widget} widget
 * @returns {{element: HTMLElement, search: (text: string) => void}} An empty text clears them.
 */
export function resultsView({ settings, ask, t }) {
  const groupBar = h("div.tabs", { role: "tablist", "aria-label": t("groups"), hidden: true, onkeydown: moveAmongTabs });
  const message = h("p.status", { role: "status" });
  const items = h("ol");
  const footer = h("div.footer");
  const panel = h("div.panel", { id: "panel", tabindex: -1 }, message, items, footer);
  const nextSignal = latest();
  const limit = Math.min(Math.max(parseInt(settings.limit, 10) || 10, 1), 100);
  const imageHosts = settings.imageHosts?.toLowerCase().split(/[\s,]+/);
  const reportedHosts = new Set();

  /** @param {{q: string, group?: string, exact?: boolean, offset?: number}} query */
  async function run(query) {
    const signal = nextSignal();
    const fromButton = panel.contains(panel.getRootNode().activeElement);
    if (!items.firstChild) fill(message, t("loading"));
    items.setAttribute("aria-busy", "true");
    if (!query.offset) fill(footer);
    let next;
    try {
      next = draw(query, await ask("search", { ...query, limit }, signal));
    } catch {
      if (signal.aborted) return;
      if (!query.offset) clear();
      fill(message, t("error"));
      fill(footer, next = h("button", { type: "button", onclick: () => run(query) }, t("retry")));
    }
    items.removeAttribute("aria-busy");
    // The button that was pressed is gone, so the keyboard goes on from what it brought.
    if (fromButton) (next ?? panel).focus();
  }

  /** Returns the link of the first result that it added. */
  function draw(query, { results, total, correction, groups = [] }) {
    const added = results.map(resultRow);
    if (query.offset) {
      items.append(...added);
    } else {
      fill(items, added);
      panel.scrollTop = 0;
      drawTabs(query, groups);
    }
    fill(message, total ? t("results", { count: total }) : t("none", { query: query.q }), correction && [
      " · ", t("corrected", { query: correction }), " ",
      h("button", { type: "button", onclick: () => run({ q: query.q, exact: true }) }, t("instead", { query: query.q })),
    ]);
    const offset = items.children.length;
    fill(footer, added.length > 0 && offset < total && h("button", { type: "button", onclick: () => run({ ...query, offset }) }, t("more")));
    return added[0]?.querySelector("a");
  }

  function drawTabs(query, groups) {
    const focused = groupBar.matches(":focus-within");
    const tab = (group, ...text) => h("button", {
      type: "button", role: "tab", "aria-controls": "panel", "aria-selected": String(group === query.group), tabindex: group === query.group ? 0 : -1,
      onclick: () => run({ ...query, group }),
    }, text);
    fill(groupBar, tab(undefined, t("all")), groups.map(({ value, count }) => tab(value, value, " ", h("span", {}, count))));
    groupBar.hidden = !groups.length && !query.group;
    panel.setAttribute("role", groupBar.hidden ? "group" : "tabpanel");
    panel.setAttribute("aria-label", query.group ?? t("all"));
    if (focused) groupBar.querySelector("[tabindex='0']")?.focus();
  }

  /** @param {import("../shared/result.js").Result} result */
  function resultRow(result) {
    const section = sectionOf(result);
    return h("li", {}, h("a", { href: webURL(result.link), target: settings.target },
      settings.images !== "false" && picture(result),
      h("div", { dir: directionOf(`${result.title} ${result.snippet}`) },
        h("div.title", {}, titleOf(result), section && h("span", {}, " › ", section)),
        h("div.address", { dir: "ltr" }, readableURL(result.url)),
        h("div.snippet", {}, marked(cutAt(result.snippet, result.highlights))))));
  }

  /** @param {import("../shared/result.js").Result} result */
  function picture(result) {
    const { trusted, withheld } = imagesOf(result, imageHosts);
    for (const { hostname } of withheld) {
      if (!reportedHosts.has(hostname)) console.warn(`Rendex: images on ${hostname} are not shown. If you trust that host, add it to data-image-hosts.`);
      reportedHosts.add(hostname);
    }
    return thumbnail([...trusted, settings.placeholderImage]);
  }

  function clear() {
    for (const part of [message, items, footer]) fill(part);
    drawTabs({}, []);
  }

  function search(q) {
    if (q) return run({ q });
    nextSignal();
    items.removeAttribute("aria-busy");
    clear();
  }
  return { element: h("div.results", {}, groupBar, panel), search };
}

function moveAmongTabs(event) {
  const all = [...event.currentTarget.children];
  const step = getComputedStyle(event.target).direction === "rtl" ? -1 : 1;
  const at = all.indexOf(event.target);
  const to = { ArrowRight: at + step, ArrowLeft: at - step, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  all.at(to % all.length).focus();
}
