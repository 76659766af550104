import { fill, h } from "../../shared/dom.js";
import { duration, label, number } from "../ui/format.js";

/**
 * The progress of a source's run. It is hidden when there is none.
 * @param {string} name
 * @returns {{element: HTMLElement, update: (progress: any) => void}}
 */
export function progressBar(name) {
  const bar = h("progress", { "aria-label": `Progress of ${name}` });
  const figures = h("div.row");
  const note = h("p.muted.small");
  const element = h("div.stack.tight.progress", {}, figures, bar, note);

  function update(progress) {
    element.hidden = !progress;
    if (!progress) return;
    const { mode, done, queued, failed, rendered, paced, throttled, waiting } = progress;
    bar.max = Math.max(done + queued, 1);
    bar.value = done;
    fill(figures,
      h("strong.grow", {}, `${label(mode)}: ${number(done)} of ${number(done + queued)} URLs`),
      h("span.muted", {}, duration(Math.max(Date.now() - new Date(progress.started_at), 0))));
    fill(note, [
      `${number(queued)} queued`, `${number(rendered)} rendered`, `${number(failed)} failed`,
      waiting ?? (throttled ? "the site is asking for a slower pace" : paced && "the source's delay sets the pace"),
    ].filter(Boolean).join(" · "));
  }
  return { element, update };
}
