import { fill, h } from "../../shared/dom.js";
import { latest } from "../../shared/latest.js";
import { get } from "../api.js";
import { blank, heading, notice, waiting } from "../ui/parts.js";
import { modes, sourceCard } from "./card.js";

/** Milliseconds between two looks at the sources. */
const pace = { running: 1000, idle: 4000 };

/**
 * @param {AbortSignal} lifetime
 * @returns {import("../router.js").Screen}
 */
export function sourcesScreen(lifetime) {
  const problem = h("div", { role: "alert", hidden: true });
  const list = h("div.stack.source-list", {}, waiting("Loading…"));
  const nextSignal = latest();
  let cards, timer;

  function show(sources) {
    if (cards?.size !== sources.length || sources.some(({ name }) => !cards.has(name))) {
      cards = new Map(sources.map(({ name }) => [name, cards?.get(name) ?? sourceCard(name, refresh, lifetime)]));
      fill(list, cards.size ? [modeGuide(), [...cards.values()].map((card) => card.element)] : noSources());
    }
    for (const source of sources) cards.get(source.name).update(source);
  }

  function cancel() {
    clearTimeout(timer);
    return nextSignal();
  }

  async function refresh() {
    const signal = cancel();
    if (lifetime.aborted) return;
    let running = false;
    try {
      const { sources } = await get("sources", {}, signal);
      running = sources.some(({ state }) => state.startsWith("running"));
      show(sources);
      problem.hidden = true;
    } catch (error) {
      if (signal.aborted) return;
      if (!cards) fill(list);
      if (problem.hidden) fill(problem, notice("bad", error.message, " The console keeps trying.")).hidden = false;
    }
    if (!document.hidden) timer = setTimeout(refresh, running ? pace.running : pace.idle);
  }

  lifetime.addEventListener("abort", cancel);
  document.addEventListener("visibilitychange", refresh, { signal: lifetime });
  return { element: h("div.stack", {}, heading("Sources", "What is crawled, when, and who may search it."), problem, list), update: refresh };
}

function modeGuide() {
  return h("p.muted.small", {}, modes.map(([, name, meaning]) => [h("strong", {}, name), ` ${meaning}. `]));
}

function noSources() {
  return h("div.card", {}, blank("sources", "No sources yet", "Crawl a site into this server's index, and it appears here.",
    h("pre.code-block", {}, "rendex crawl example.com"),
    h("p", {}, "Or list it in ", h("code", {}, "rendex.yaml"), " and start the server again.")));
}
