// Work is what the browser does for a realm away from its thread, other than loading from the network, which the Go
// side follows.

/* global OwnPromise, OwnSet, then, postTask, realTimeout, clearRealTimeout */
/* exported createWork */

/** @typedef {ReturnType<typeof createWork>} Work */

/** @param {Config} config */
function createWork(config) {
  /** @type {Set<Function>} for each operation under way, the function that ends it */
  const holds = new OwnSet();
  let wake = () => {};
  let overdue = false;

  /**
   * Resolves when the realm's queues hold no other task: Chrome runs a background task last.
   * @returns {Promise<void>}
   */
  const queuesEmpty = () => new OwnPromise((resolve) => {
    wake = resolve;
    postTask(resolve, { priority: "background" });
  });

  const work = {
    /** Counts the things begun that time must not be skipped past. */
    begun: 0,
    /** Counts everything that ran or was sent, and that could have reached another realm. */
    stirred: 0,
    /** Set once the page has been captured. Nothing that arrives afterwards may reach it. */
    left: false,
    /** @type {Set<string>} the kinds of operation that were waited for since the last report */
    waitedFor: new OwnSet(),
    /** @type {(url: string, body?: unknown) => void} told of each request, and each message to a socket or a worker */
    requesting() {},

    /**
     * Keeps the realm busy until the returned function is called, or patience runs out.
     * @param {string} name
     * @param {number} [patience] in milliseconds
     * @returns {() => void}
     */
    hold(name, patience = config.patience) {
      const release = () => {
        if (!holds.delete(release)) return;
        clearRealTimeout(timeout);
        work.stirred++;
        if (holds.size === 0) wake();
      };
      const timeout = realTimeout(release, patience);
      holds.add(release);
      work.begun++;
      work.waitedFor.add(name);
      return release;
    },

    /**
     * Holds the realm until result settles, if it is a promise.
     * @template T
     * @param {string} name
     * @param {T} result
     * @returns {T}
     */
    holdFor(name, result) {
      if (result instanceof OwnPromise) {
        const release = work.hold(name);
        then(result, release, release);
      }
      return result;
    },

    /**
     * Waits until no operation is under way and no task is queued. A realm that keeps itself busy for good, as with
     * an endless chain of messages, is waited for only until the limit set by within.
     */
    async quiet() {
      while (!overdue) {
        const before = work.stirred;
        await queuesEmpty();
        if (holds.size > 0 && !overdue) await new OwnPromise((resolve) => { wake = resolve; });
        else if (before === work.stirred) return;
      }
    },

    /**
     * Runs task, during which quiet gives up after limit milliseconds.
     * @param {number} limit
     * @param {() => Promise<void>} task
     * @returns {Promise<boolean>} whether the limit was reached
     */
    async within(limit, task) {
      overdue = false;
      const timeout = realTimeout(() => {
        overdue = true;
        wake();
      }, limit);
      await task();
      clearRealTimeout(timeout);
      return overdue;
    },

    overdue: () => overdue,
    holding: () => holds.size > 0,
  };
  return work;
}
