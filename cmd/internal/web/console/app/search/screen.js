import { combobox } from "../../shared/combobox.js";
import { h } from "../../shared/dom.js";
import { get, signedIn } from "../api.js";
import { changed, go, here, linkTo, pageNumber, route } from "../router.js";
import { icon } from "../ui/icons.js";
import { loader } from "../ui/load.js";
import { notice } from "../ui/parts.js";
import { answerView, pageSize } from "./answer.js";
import { quickViewer } from "./quickview.js";

/** The parameters that the address and the API have in common. */
const passedOn = ["q", "group", "filter", "sort", "exact"];

/**
 * @param {AbortSignal} lifetime
 * @returns {import("../router.js").Screen}
 */
export function searchScreen(lifetime) {
  const input = h("input.input", { type: "search", dir: "auto", maxlength: 256, spellcheck: "false", placeholder: "Search the index", "aria-label": "Search the index", "data-main-field": true });
  const suggestions = h("div.suggestions", { id: "suggestions", "aria-label": "Suggestions" });
  const announcement = h("div.unseen", { role: "status" });
  const output = h("div.stack", { tabindex: -1 });
  const load = loader(output, lifetime);
  const viewer = quickViewer(lifetime);
  const uninspectable = sourcesWithoutURLs(lifetime);
  let searched;

  const closeSuggestions = combobox(input, suggestions, {
    suggest: async (q, signal) => (await get("suggest", { q }, signal)).suggestions,
    submit(q) {
      searched = undefined;
      const address = here({ q, page: null, group: null, exact: null });
      if (address === location.hash) update(route().params);
      else go(address);
    },
  });

  function update(params) {
    viewer.update(params);
    const query = changed({
      ...Object.fromEntries(passedOn.map((name) => [name, params.getAll(name)])),
      facet: "*", limit: pageSize, offset: (pageNumber(params) - 1) * pageSize,
    });
    if (String(query) === searched) return;
    if (searched === undefined && !params.has("q") && !matchMedia("(pointer: coarse)").matches) input.focus();
    searched = String(query);
    input.value = params.get("q");
    closeSuggestions();
    load(async (signal) => {
      const began = performance.now();
      const answer = await get("search", query, signal);
      const took = performance.now() - began;
      const names = await uninspectable;
      const results = answer.results.map((result) => ({ ...result, inspectable: !names.includes(result.source) }));
      announcement.textContent = `Results: ${answer.total}`;
      return answerView({ ...answer, results }, changed({ view: null, of: null }, params), took, viewer.open);
    });
  }

  const element = h("div.stack", {},
    h("h1.unseen", {}, "Search"),
    h("div.with-icon.search-box", { role: "search" }, icon("search"), input, h("kbd", { "aria-hidden": "true" }, "/"), suggestions),
    !signedIn() && notice("info", "You are searching as an anonymous visitor. ", h("a", { href: linkTo("sources") }, "Sign in"), " to see every source."),
    announcement, output);
  return { element, update };
}

/**
 * The names of the sources that hold only what is pushed to them. Only the administrator can ask.
 * @param {AbortSignal} lifetime
 * @returns {Promise<string[]>}
 */
async function sourcesWithoutURLs(lifetime) {
  if (!signedIn()) return [];
  const { sources } = await get("sources", {}, lifetime).catch(() => ({ sources: [] }));
  return sources.filter(({ urls }) => !urls.length).map(({ name }) => name);
}
