// The clock owns the realm's timers. They run on real time, and the Go side may also skip ahead to them while nothing
// else is under way. Date and performance.now move with each skip.
//
// A timer is far, fresh or repeating. A far one never fires. A fresh one holds the page until it has fired. A callback
// that is scheduled again and again is repeating: it may be a heartbeat or a poll that is about to succeed, so it runs
// up to a horizon, which moves on for as long as the page makes progress.

/* global apply, construct, max, min, floor, OwnMap, OwnSet, OwnWeakMap, OwnPromise, OwnProxy, around, sourceOf, postTask,
   guarded, then */
/* exported installClock */

/** How often a callback fires before it counts as repeating. */
const FRESH_FIRINGS = 3;
/** How often growing text alone moves the horizon. It bounds a feed that never ends. */
const GROWTH_EXTENSIONS = 6;
/** The horizon after each scroll or click, in milliseconds: enough for a throttled handler to notice. */
const ACTION_HORIZON = 500;
/** The shortest delay of a repeating timer, as in the HTML standard. */
const SHORTEST_REPEAT = 4;
const FRAME = 16;
const SLOWEST_FRAME = 250;

/**
 * @typedef {object} Habit what is known of the callbacks that share one source text
 * @property {number} firings
 * @property {number} cheapest the shortest run so far, in milliseconds
 *
 * @typedef {object} Timer
 * @property {number} id
 * @property {number} due
 * @property {(due: number) => void} run
 * @property {Habit} habit
 * @property {number | undefined} every the period of an interval
 * @property {"far" | "fresh" | "repeating"} kind
 *
 * @typedef {ReturnType<typeof installClock>} Clock
 */

/**
 * @param {Config} config
 * @param {Work} work
 */
function installClock(config, work) {
  const realNow = performance.now.bind(performance);
  /** @type {Map<number, Timer>} */
  const timers = new OwnMap();
  /** @type {Map<string, Habit>} */
  const habits = new OwnMap();
  /** @type {WeakMap<Function, string>} */
  const sources = new OwnWeakMap();
  let skipped = 0;
  const now = () => realNow() + skipped;

  let lastID = 0;
  let span = config.near;
  let horizon = now() + span;
  /** Up to this time every timer runs, the far ones too. */
  let openUntil = config.live ? Infinity : 0;
  let wakeAt = Infinity;
  /** @type {number | undefined} the text's size at the first report after the horizon last moved */
  let baseline;
  let extensions = 0;

  /** @param {Timer} timer */
  const runnable = (timer) =>
    timer.kind === "fresh" || timer.due <= openUntil || (timer.kind === "repeating" && timer.due <= horizon);

  /**
   * @param {(timer: Timer) => boolean} wanted
   * @returns {Timer | undefined}
   */
  function earliest(wanted) {
    let first;
    for (const timer of timers.values()) {
      if ((!first || timer.due < first.due) && wanted(timer)) first = timer;
    }
    return first;
  }

  /** @param {Timer | undefined} timer */
  function wakeFor(timer) {
    if (!timer || timer.due >= wakeAt) return;
    const at = (wakeAt = timer.due);
    postTask(() => {
      if (wakeAt !== at) return;
      wakeAt = Infinity;
      if (!runDue()) wakeFor(earliest(runnable));
    }, { delay: max(0, floor(at - now() + 0.999)) });
  }

  /** Runs the earliest timer if its time has come, and tells whether it did. */
  function runDue() {
    const timer = earliest(runnable);
    if (work.left || !timer || timer.due > now()) return false;
    const { due, habit } = timer;
    if (timer.kind === "fresh") work.begun++;
    work.stirred++;
    habit.firings++;
    if (timer.every === undefined) timers.delete(timer.id);
    else schedule(timer, timer.every);
    const start = realNow();
    timer.run(due);
    habit.cheapest = min(habit.cheapest, realNow() - start);
    wakeAt = Infinity;
    wakeFor(earliest(runnable));
    return true;
  }

  /**
   * @param {Timer} timer
   * @param {number} delay
   */
  function schedule(timer, delay) {
    if (delay > config.near) timer.kind = "far";
    else timer.kind = timer.habit.firings < FRESH_FIRINGS ? "fresh" : "repeating";
    timer.due = now() + (timer.kind === "repeating" ? max(delay, SHORTEST_REPEAT) : delay);
    if (timer.kind === "fresh") work.begun++;
  }

  /**
   * Closures are made anew for each round of a loop, so a callback is known by its source text.
   * @param {Function | string} callback
   * @returns {Habit}
   */
  function habitOf(callback) {
    let source = typeof callback === "string" ? callback : sources.get(callback);
    if (source === undefined) sources.set(callback, (source = sourceOf(callback)));
    let habit = habits.get(source);
    if (!habit) habits.set(source, (habit = { firings: 0, cheapest: Infinity }));
    return habit;
  }

  /**
   * @param {Habit} habit
   * @param {number} delay
   * @param {(due: number) => void} run
   * @param {number} [every]
   * @returns {Timer}
   */
  function add(habit, delay, run, every) {
    /** @type {Timer} */
    const timer = { id: ++lastID, due: 0, run, habit, every, kind: "fresh" };
    schedule(timer, delay);
    if (habit.firings === 0 && timer.kind === "fresh") moveHorizon();
    timers.set(timer.id, timer);
    if (!work.left && runnable(timer)) wakeFor(timer);
    return timer;
  }

  function moveHorizon() {
    horizon = max(horizon, now() + span);
    baseline = undefined;
  }

  const clock = {
    now,
    skipped: () => skipped,

    /**
     * @param {Function | string} cause identifies the timer as repeating or not
     * @param {number} delay
     * @param {() => void} run
     * @returns {number} the timer's id
     */
    after: (cause, delay, run) => add(habitOf(cause), delay, run).id,

    /**
     * Runs a callback in the next animation frame. A costly callback gets fewer frames, as on a slow machine.
     * @param {Function | string} cause
     * @param {(time: number) => void} run
     */
    nextFrame(cause, run) {
      const habit = habitOf(cause);
      const frames = habit.firings < FRESH_FIRINGS ? 1 : min(1 + floor(habit.cheapest * 3), floor(SLOWEST_FRAME / FRAME));
      const due = (floor(now() / FRAME) + frames) * FRAME;
      const timer = add(habit, due - now(), run);
      timer.due = due;
      return timer.id;
    },

    /** @param {unknown} id */
    cancel: (id) => void timers.delete(+id),

    runDue,

    /** Gives the repeating timers more time, because the page has made progress. */
    extend() {
      moveHorizon();
      wakeFor(earliest(runnable));
    },

    /** Prepares for a scroll or click: the timers that it sets off are fresh, though earlier ones set them too. */
    beforeAction() {
      const waiting = new OwnSet();
      for (const timer of timers.values()) waiting.add(timer.habit);
      for (const habit of habits.values()) {
        if (!waiting.has(habit)) habit.firings = 0;
      }
      span = min(span, ACTION_HORIZON);
      clock.extend();
    },

    /**
     * Moves the clock to the next timer, or to end if that comes first.
     * @param {number} end
     * @returns {boolean} whether a timer is now due
     */
    skipTowards(end) {
      const timer = earliest(runnable);
      const reached = timer !== undefined && timer.due <= end;
      // The small excess keeps rounding from leaving the clock just short of the timer.
      skipped += max(0, (reached ? timer.due : end) - now() + 0.001);
      wakeAt = Infinity;
      wakeFor(timer);
      return reached;
    },

    /**
     * Tells how far away the next fresh timer is and, if repeating ones are still to run, the horizon. Either is -1
     * if there is none.
     * @param {number} size the present size of the page's text
     * @returns {{fresh: number, repeating: number}}
     */
    pending(size) {
      const repeating = earliest((timer) => timer.kind === "repeating");
      baseline ??= size;
      if (repeating && !runnable(repeating) && size > baseline && extensions < GROWTH_EXTENSIONS) {
        extensions++;
        clock.extend();
        baseline = size;
      }
      const fresh = earliest((timer) => timer.kind === "fresh");
      return {
        fresh: fresh ? max(0, fresh.due - now()) : -1,
        repeating: repeating && repeating.due <= horizon ? max(0, horizon - now()) : -1,
      };
    },

    untilHorizon: () => horizon - now(),

    /** @param {number} duration for how long every timer runs on real time, the far ones too */
    open(duration) {
      openUntil = max(openUntil, now() + duration);
      wakeFor(earliest(runnable));
    },
  };

  /** @param {boolean} repeats */
  const setTimer = (repeats) => (original, self, args) => {
    const handler = args[0];
    const delay = max(0, args[1] | 0);
    const rest = [];
    for (let i = 2; i < args.length; i++) rest[i - 2] = args[i];
    // Chrome's own timer compiles a string, so that the page's policy on eval applies.
    const run = typeof handler === "function"
      ? () => guarded(handler, globalThis, rest)
      : () => guarded(realSetTimeout, globalThis, [handler]);
    return add(habitOf(typeof handler === "function" ? handler : `${handler}`), delay, run, repeats ? delay : undefined).id;
  };
  const realSetTimeout = setTimeout;
  around(globalThis, "setTimeout", setTimer(false));
  around(globalThis, "setInterval", setTimer(true));
  for (const name of ["clearTimeout", "clearInterval", "cancelAnimationFrame", "cancelIdleCallback"]) {
    around(globalThis, name, (original, self, args) => clock.cancel(args[0]));
  }

  around(globalThis, "requestIdleCallback", (original, self, args) => {
    if (typeof args[0] !== "function") return apply(original, self, args);
    return clock.nextFrame(args[0], () => {
      const end = now() + 50;
      guarded(args[0], globalThis, [{ didTimeout: false, timeRemaining: () => max(0, end - now()) }]);
    });
  });

  around(Scheduler.prototype, "postTask", (original, self, args) => {
    const options = args[1];
    const post = () => {
      work.stirred++;
      return apply(original, self, [args[0], { priority: options?.priority, signal: options?.signal }]);
    };
    if (!(options?.delay > 0) || typeof args[0] !== "function") return post();
    return then(new OwnPromise((resolve) => clock.after(args[0], +options.delay, resolve)), post);
  });
  around(Scheduler.prototype, "yield", (original, self, args) => {
    work.stirred++;
    return apply(original, self, args);
  });

  const RealDate = Date;
  const realDateNow = Date.now;
  const dateNow = () => floor(realDateNow() + skipped);
  around(Performance.prototype, "now", () => now());
  around(Date, "now", dateNow);
  globalThis.Date = RealDate.prototype.constructor = new OwnProxy(RealDate, {
    __proto__: null,
    apply: () => `${new RealDate(dateNow())}`,
    construct: (original, args, newTarget) => construct(original, args.length > 0 ? args : [dateNow()], newTarget),
  });

  return clock;
}
