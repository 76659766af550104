import { h } from "../../shared/dom.js";
import { get, post } from "../api.js";
import { linkTo } from "../router.js";
import { icon } from "../ui/icons.js";
import { loader } from "../ui/load.js";
import { action, outLink, redraw, select } from "../ui/parts.js";
import { runHistory, runsShown } from "./history.js";
import { progressBar } from "./progress.js";
import { stateBadge, summary, warnings } from "./summary.js";

/** Each mode of a run, with its name and what it does. */
export const modes = [
  ["refresh", "Refresh", "reads new pages and those with a newer date in a sitemap"],
  ["rescan", "Rescan", "also checks pages without a date"],
  ["rebuild", "Rebuild", "reads every page"],
];

/**
 * One source. Its parts are redrawn only when they change, so that polling disturbs neither the focus nor a selection.
 * @param {string} name
 * @param {() => Promise<void>} refresh Asks for the sources again.
 * @param {AbortSignal} lifetime
 * @returns {{element: HTMLElement, update: (source: any) => void}}
 */
export function sourceCard(name, refresh, lifetime) {
  const title = h("div.grow.title");
  const controls = h("div.row");
  const details = h("div.stack");
  const progress = progressBar(name);
  const history = h("div.history");
  const loadHistory = loader(history, lifetime);
  const mode = select(`Mode of ${name}`, modes, "rescan");
  const start = (body) => post("runs", { source: name, ...body }).finally(refresh);
  const stop = () => post("runs/stop", { source: name }).finally(refresh);

  const drawn = new Map();
  function ifChanged(part, state, draw) {
    const key = JSON.stringify(state);
    if (drawn.get(part) !== key) draw();
    drawn.set(part, key);
  }

  function buttons({ state, not_crawlable: notCrawlable }) {
    const button = (spec, picture, text, work) => h(spec, { "data-key": "run", "aria-label": `${text} ${name}`, onclick: action(work) }, icon(picture), text);
    if (state === "running") return button("button.button", "stop", "Stop", stop);
    return state !== "running_elsewhere" && !notCrawlable && [mode, button("button.button.primary", "play", "Start", () => start({ mode: mode.value }))];
  }

  function update(source) {
    const { state, urls, last_run: last } = source;
    ifChanged(title, [state, urls, last?.state], () => redraw(title,
      h("div.row", {}, h("h2.wrap", {}, name), stateBadge(source)),
      h("div.muted.clip", {}, outLink(".muted", urls[0], urls[0]), urls.length > 1 && ` and ${urls.length - 1} more`)));
    ifChanged(controls, [state, source.not_crawlable], () => redraw(controls,
      h("a.button.quiet", { href: linkTo("log", { source: name }), "data-key": "log", "aria-label": `Log of ${name}` }, "Log"), buttons(source)));
    // The minute is there for the times, which are relative.
    ifChanged(details, [{ ...source, progress: null }, new Date().getMinutes()], () => redraw(details, warnings(source, start), summary(source)));
    progress.update(source.progress);
    ifChanged(history, [state, last], () => loadHistory(async (signal) => {
      const { runs } = await get("runs", { source: name, limit: runsShown }, signal);
      return runHistory(name, runs, history.querySelector("details")?.open);
    }));
  }

  const element = h("section.card.source", { "aria-label": name, tabindex: -1 },
    h("header", {}, title, controls), h("div.padded.stack", {}, progress.element, details), history);
  return { element, update };
}
