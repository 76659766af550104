// The agent runs in every frame and worker before the page's own scripts. The Go side calls step until every realm
// reports that nothing is pending.

/* global max, min, defineProperty, createWork, createLoops, createClock, installTimers, installAPIs, createDOM, installWindow */
/* exported installAgent */

/**
 * @typedef {object} Config
 * @property {string} name the global under which the commands are found
 * @property {number} near the longest delay of a timer that is waited for, in milliseconds
 * @property {number} patience the longest wait for one operation, in milliseconds
 * @property {number} scrollLimit
 * @property {string[]} click
 * @property {boolean} skipImages whether Chrome loads no images
 * @property {boolean} [live] whether a person is using the page
 *
 * @typedef {object} StepRequest
 * @property {number} skip how far the clock may be moved, in milliseconds
 * @property {number} offset how far the top frame's clock has been moved
 * @property {boolean} doubt whether to report if the page looks unfinished
 * @property {boolean} stay whether to stop the page from reloading itself
 * @property {boolean} idle whether no request holds the page
 * @property {boolean} progress whether the network has brought something new
 * @property {string[]} [idleLoops] the names of the loops that have brought other pages of the site nothing
 * @property {{url: string, size: ImageSize}[]} [images]
 */

/** The longest that one step takes, in milliseconds, so that the Go side keeps its own deadlines. */
const LONGEST_STEP = 1000;

/** @param {Config} config */
function installAgent(config) {
  // A frame's first document passes its window on to the next one.
  if (config.name in globalThis) return;
  const work = createWork(config);
  const dom = typeof document === "object" ? createDOM() : undefined;
  const loops = createLoops(config, work, dom);
  const clock = createClock(config, work, loops);
  const { setTimer } = installTimers(config, work, clock);
  const usage = installAPIs(work);
  const page = dom && installWindow(config, work, clock, dom);
  // In a sandbox without scripts nothing is pending, and no callback of the agent's would ever be called.
  const inert = page && matchMedia("(scripting: none)").matches;
  let begunAtReport = -1;
  let stirredAtReport = 0;
  /** It outlasts a poll that leaves the text as it was, so that a wait in vain is counted. */
  let lastPoll = { code: "", size: 0 };
  /** @type {string[]} */
  let images = [];

  async function drain() {
    do await work.quiet();
    while (!work.overdue() && clock.runDue());
  }

  /**
   * Runs everything that needs neither the network nor the passing of time.
   * @param {boolean} idle
   */
  async function catchUp(idle) {
    await drain();
    while (page && !work.overdue()) {
      const before = work.stirred;
      page.follow(idle);
      images = page.media.follow();
      if ((before === work.stirred && !work.holding()) || page.needsDisplay()) return;
      await drain();
    }
  }

  /** @param {number} duration */
  async function skip(duration) {
    const end = clock.now() + duration;
    // The Go side chose to skip on the strength of the last report. Anything begun since then ends the skip.
    const undisturbed = () => work.begun === begunAtReport && !work.overdue();
    while (undisturbed() && clock.skipTowards(end) && undisturbed()) await work.quiet();
    clock.endSkip();
  }

  /** @param {StepRequest} request */
  async function step(request) {
    if (begunAtReport < 0) clock.alignTo(request.offset);
    if (request.progress) clock.extend();
    if (request.idleLoops) loops.learn(request.idleLoops);
    page?.hear(request);
    const skippedBefore = clock.skipped();
    const overdue = !inert && await work.within(LONGEST_STEP, async () => {
      if (request.skip > 0) {
        await drain();
        await skip(request.skip);
      }
      await catchUp(request.idle);
    });
    const text = dom?.text() ?? "";
    const size = text.length;
    const poll = clock.poll();
    if (poll || size !== lastPoll.size) lastPoll = { code: poll, size };
    const unfinished = (request.doubt || lastPoll.code !== "" || clock.doubts()) && Boolean(page?.looksUnfinished(text));
    loops.unfinished = unfinished;
    const pending = clock.pending(size);
    // Past the horizon, a realm that only sends itself messages is like one with a heartbeat.
    const chatty = overdue && !work.holding() && clock.untilHorizon() <= 0;
    const report = {
      ...pending,
      ...loops.report(size),
      busy: (overdue && !chatty) || work.holding(),
      stirred: work.stirred !== stirredAtReport && !chatty,
      skipped: max(0, min(clock.skipped() - skippedBefore, request.skip)),
      offset: clock.skipped(),
      size,
      unfinished,
      awaitedPoll: unfinished && page.looksUnfinished(text, true) ? lastPoll.code : "",
      polls: poll !== "",
      images,
      workers: usage.workers,
      messages: usage.messages,
      storedData: usage.storedData,
      openedBucket: usage.openedBucket,
      needsDisplay: Boolean(page?.needsDisplay()),
      explorable: Boolean(page?.explorable()),
      mayHideRoots: Boolean(page?.mayHideRoots()),
      waitedFor: [...work.waitedFor],
    };
    work.waitedFor.clear();
    begunAtReport = work.begun;
    stirredAtReport = work.stirred;
    return report;
  }

  // The page can see the commands, but cannot put its own in their place.
  const commands = Object.freeze({ __proto__: null, ...page?.commands, step, setTimer, open: clock.open, skipped: clock.skipped });
  defineProperty(globalThis, config.name, { value: commands });
}
