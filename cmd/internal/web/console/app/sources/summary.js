import { h } from "../../shared/dom.js";
import { linkTo } from "../router.js";
import { count, duration, label, number, relative } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { action, facts, notice } from "../ui/parts.js";

/** @param {any} source A Source of the API. */
export function stateBadge({ state, last_run: last }) {
  if (state === "idle") return last?.state === "failed" ? h("span.badge.bad", {}, "Last run failed") : h("span.badge", {}, "Idle");
  if (state === "paused") return h("span.badge.warn", {}, "Paused");
  return h("span.badge.active", {}, h("span.spinner"), state === "running" ? "Crawling" : "Crawling from the command line");
}

/**
 * What needs the administrator's attention.
 * @param {any} source A Source of the API.
 * @param {(body: object) => Promise<unknown>} start
 */
export function warnings(source, start) {
  const last = source.state.startsWith("running") ? undefined : source.last_run;
  const refused = source.state === "paused" && last?.state === "refused";
  async function allow() {
    if (confirm(`Crawl ${source.name} again, and let it remove any number of pages from the index?`)) await start({ mode: last.mode, allow_deletions: true });
  }
  return [
    source.note && notice("warn", label(source.note), refused && h("span.detail", {}, label(last.error))),
    last?.error && !refused && notice("bad", "The last run failed: ", last.error),
    last?.kept > 0 && !source.not_crawlable && h("div", {}, h("button.button", { "data-key": "allow", onclick: action(allow) }, `Allow the loss of ${count(last.kept, "page")}`)),
    source.not_crawlable && (source.urls.length || source.last_run
      ? notice("info", label(source.not_crawlable))
      : notice("info", "This source has no ", h("code", {}, "urls"), " to crawl, and holds only what is pushed to it.")),
  ];
}

/** @param {any} source A Source of the API. */
export function summary(source) {
  return facts([
    ["Documents", h("span.figure", {}, number(source.documents))],
    ["Last run", ...lastRun(source)],
    ["Next run", ...nextRun(source)],
    ["Who may search", ...audience(source)],
  ]);
}

function lastRun({ name, last_run: run }) {
  if (!run) return ["None yet"];
  if (run.state === "running") return ["Under way"];
  const failures = run.failed > 0 && [" · ", h("a.underlined", { href: linkTo("log", { source: name, outcome: "failed" }), "data-key": "failed" }, `${number(run.failed)} failed`)];
  return [relative(run.ended_at ?? run.started_at), [`${label(run.state)} after ${duration(run.seconds * 1000)}`, failures]];
}

function nextRun({ schedules, state }) {
  if (!schedules.length) return ["Not scheduled"];
  const [first] = schedules.toSorted((a, b) => new Date(a.next) - new Date(b.next));
  const plan = schedules.map(({ cron, mode }) => h("div", {}, `${label(mode)} `, cron.includes("*") ? h("code", {}, cron) : cron));
  if (first.next) return [relative(first.next), plan];
  return [state === "paused" ? "When you start it" : "After this one", plan];
}

function audience({ audience, private: why }) {
  const { everyone, users = [], groups = [], denied_users: deniedUsers = [], denied_groups: deniedGroups = [] } = audience;
  const lists = [["Users", users], ["Groups", groups], ["Not users", deniedUsers], ["Not groups", deniedGroups]];
  const note = [lists.filter(([, names]) => names.length).map(([kind, names]) => h("div", {}, `${kind}: ${names.join(", ")}`)), why && label(why)];
  const who = everyone ? "Everyone" : users.length + groups.length ? "Named people" : "Only the administrator";
  return [h("span.audience", {}, icon(everyone ? "globe" : "lock"), who), note];
}
