import { h } from "../../shared/dom.js";
import { linkTo } from "../router.js";
import { relative } from "../ui/format.js";
import { outcomeBadge, reindex } from "../ui/outcome.js";
import { action, outLink, redraw } from "../ui/parts.js";

/**
 * @param {any[]} entries LogEntries of the API.
 * @param {boolean} withSource
 */
export function logTable(entries, withSource) {
  return h("table.table.log", {},
    h("thead", {}, h("tr", {}, ["URL", "Outcome", "Status", "Visited"].map((name) => h("th", {}, name)), h("th", {}, h("span.unseen", {}, "Actions")))),
    h("tbody", {}, entries.map((entry) => {
      const row = h("tr");
      const draw = (current) => redraw(row, cells(current, withSource, async () => draw(await reindex(current))));
      draw(entry);
      return row;
    })));
}

function cells(entry, withSource, again) {
  const { url, source, outcome } = entry;
  const isSitemap = entry.role.endsWith("sitemap");
  const notes = [
    withSource && source,
    isSitemap && (entry.role === "guessed_sitemap" ? "a usual place for a sitemap" : "a sitemap"),
    entry.reason,
    entry.in_index && !["indexed", "unchanged"].includes(outcome) && "its earlier copy is still in the index",
    !entry.in_index && entry.found_on && ["found on ", outLink(".underlined.muted", entry.found_on, entry.found_on)],
  ].filter(Boolean);
  return [
    h("td.wrap", {}, outLink(".address.clamp", url, url), h("div.muted.small", {}, notes.map((note, i) => [i > 0 && " · ", note]))),
    h("td", {}, outcomeBadge(outcome)),
    h("td.muted", {}, entry.status),
    h("td.muted", {}, entry.time && relative(entry.time)),
    h("td", {}, !isSitemap && [
      h("a.button.quiet.small", { href: linkTo("inspect", { url, source }), "aria-label": `Inspect ${url}` }, "Inspect"),
      h("button.button.small", { "data-key": "reindex", "aria-label": `Re-index ${url}`, onclick: action(again) }, "Re-index"),
    ]),
  ];
}
