// A loop is a slow timer that goes round and round. What its rounds do on this page tells what it is:
//
//   - One that makes requests is a poll. It may be about to bring content, unless other pages have made the very same
//     requests in vain. A poll that backs off is a new loop with each delay, so the same code is expected to poll again.
//   - One that makes none, and restyles something each time, is an ornament such as a carousel, provided that it has
//     brought other pages no text.
//   - One that does neither may be counting towards something. Nothing that other pages have shown applies to it.
//
// The Go side remembers the idle loops of a site by their names: see loops.go.

/* global max, OwnSet, codeAt, postTask, unbind */
/* exported createLoops */

/** The shortest delay of a loop, in milliseconds. */
const SLOW_LOOP = 500;
/** The most text that a new figure in place of an old one adds. */
const FIGURE = 8;

/**
 * @typedef {object} Loop
 * @property {string} code stands for its callback's source text and its delay
 * @property {Set<number>} requests the hashes of those that it has made
 * @property {string} name stands for its code and its requests
 * @property {string} sequel stands for its source text alone, if that has polled with another delay; else it is empty
 * @property {number} rounds
 * @property {number} polls how many of its rounds have made a request
 * @property {number} restylings how many of its rounds have changed an attribute
 *
 * @typedef {object} Round one firing of a loop, with the tasks, quick timers and frames that it sets off
 * @property {Loop} loop
 * @property {boolean} restyled
 * @property {boolean} requested
 *
 * @typedef {ReturnType<typeof createLoops>} Loops
 */

/**
 * @param {Config} config
 * @param {Work} work
 * @param {DOM | undefined} dom
 */
function createLoops(config, work, dom) {
  /** @type {Set<string>} the names of the loops that have brought other pages nothing */
  const idle = new OwnSet();
  /** @type {Set<Loop>} those that have had all the rounds that they are due */
  const spent = new OwnSet();
  /** @type {Round | undefined} */
  let current;
  let looped = false;
  let largestSize = 0;
  let sizeBeforeLoops = 0;

  const observer = dom && new MutationObserver(noteRestyling);
  const observe = dom && unbind(observer.observe);
  const disconnect = dom && unbind(observer.disconnect);

  function noteRestyling() {
    disconnect(observer);
    if (!current || current.restyled) return;
    current.restyled = true;
    current.loop.restylings++;
  }

  /** @param {Round} round */
  function stopWatching(round) {
    if (dom) disconnect(observer);
    if (round.requested && ++round.loop.polls > 1 && loops.isPromising(round.loop)) loops.afterPoll();
    round.requested = false;
  }

  work.requesting = (url, body) => {
    if (!current) return;
    const { loop } = current;
    current.requested = true;
    // A body that cannot be read may name the page.
    const content = typeof body === "string" ? body : body ? location.href : "";
    const hash = hashOf(`${url && (URL.parse(url, location.href) ?? url)} ${content}`);
    if (!loop.requests.has(hash)) loop.name = `${hashOf(`${loop.name} ${hash}`)}`;
    loop.requests.add(hash);
  };

  const loops = {
    /** Set while the page says that it is loading. No loop is then taken for an ornament. */
    unfinished: false,

    /** Called when a promising poll has asked once more, and all that it did at once is done. */
    afterPoll() {},

    /**
     * @param {string} source
     * @param {number} delay
     * @param {boolean} hasPolled whether the same source text is that of a promising poll
     * @returns {Loop | undefined} nothing if the delay is not that of a loop
     */
    create(source, delay, hasPolled) {
      if (delay < SLOW_LOOP || delay > config.near) return undefined;
      const hash = `${hashOf(source)}`;
      const code = `${hash} ${delay}`;
      return { code, requests: new OwnSet(), name: code, sequel: hasPolled ? hash : "", rounds: 0, polls: 0, restylings: 0 };
    },

    /** @param {string[]} names */
    learn(names) {
      for (let i = 0; i < names.length; i++) idle.add(names[i]);
    },

    /**
     * @param {Loop} loop
     * @param {boolean} last whether the loop is due no more rounds after this one
     * @returns {Round}
     */
    nextRound(loop, last) {
      looped = ++loop.rounds > 1 || looped;
      // An idle loop is always reported, so that a page which gains text can clear it.
      if (last || idle.has(loop.name)) spent.add(loop);
      return { loop, restyled: false, requested: false };
    },

    /** The round that a timer belongs to if it is set now. The rest of an animation is of no interest. */
    current: () => (current?.restyled ? undefined : current),

    /** @param {Round | undefined} round what the page does is put down to it, until the queues are empty */
    watch(round) {
      if (current) stopWatching(current);
      current = round;
      if (!round) return;
      postTask(() => current === round && loops.watch(undefined), { priority: "background" });
      if (round.restyled || !idle.has(round.loop.name)) return;
      dom?.eachRoot((root) => observe(observer, root, { __proto__: null, subtree: true, attributes: true }));
    },

    /** @type {(loop: Loop | undefined) => boolean} whether it makes requests that other pages have not made in vain */
    isPromising: (loop) => loop?.requests.size > 0 && !idle.has(loop.name),

    /** @type {(loop: Loop | undefined) => boolean} whether its next round is expected to make such a request */
    willPoll: (loop) => loops.isPromising(loop) || (loop?.rounds === 0 && loop.sequel !== ""),

    /** @type {(loop: Loop | undefined) => boolean} */
    isOrnament: (loop) => loop?.rounds > 0 && loop.restylings === loop.rounds && loop.requests.size === 0 && !loops.unfinished,

    /**
     * @param {number} size the present size of the page's text
     * @returns {{loops: string[], gained: boolean}} the spent loops, and whether text has come since one first went round
     */
    report(size) {
      largestSize = max(largestSize, size);
      if (!looped) sizeBeforeLoops = largestSize;
      const names = new OwnSet();
      for (const loop of spent) names.add(loop.name);
      return { loops: [...names], gained: largestSize > sizeBeforeLoops + FIGURE };
    },
  };
  return loops;
}

/** @param {string} text */
function hashOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + codeAt(text, i)) | 0;
  return hash;
}
