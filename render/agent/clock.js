// The clock owns the realm's timers. They run on real time, and the Go side may also skip ahead to them while nothing
// else is under way. Date and performance.now move with each skip.
//
// A timer is far, fresh or repeating. A far one never fires. A fresh one holds the page until it has fired. A callback
// that is scheduled again and again is repeating: it may be a heartbeat or a poll that is about to succeed, so it runs
// up to a horizon, which moves on for as long as the page makes progress.

/* global max, min, floor, OwnMap, OwnSet, OwnWeakMap, sourceOf, postTask */
/* exported createClock */

/** How often an interval or a frame callback fires before it counts as repeating. */
const FRESH_TICKS = 3;
/** The same for a poll, or a chain of timeouts with one delay, which more often have an end. */
const FRESH_LINKS = 8;
/** How many different delays of one callback are fresh. More are a heartbeat with jitter. */
const FRESH_DELAYS = 12;
/** How many delays of one callback are remembered. It keeps a list with a timer for each item linear. */
const MOST_DELAYS = 64;
/** After this much page time nothing is fresh, however a heartbeat disguises itself. */
const FRESH_TIME = 60_000;
/** How often growing text alone moves the horizon. It bounds a feed that never ends. */
const GROWTH_EXTENSIONS = 6;
/** The horizon after each scroll or click, in milliseconds: enough for a throttled handler to notice. */
const ACTION_HORIZON = 500;
/** The shortest delay of a repeating timer, as in the HTML standard. */
const SHORTEST_REPEAT = 4;
const FRAME = 16;
const SLOWEST_FRAME = 250;

/**
 * @typedef {object} Habit what is known of the timers that share their callback's source text and their delay
 * @property {Loop | undefined} loop what its rounds have done, if its delay is slow
 * @property {number} allowance how many firings are fresh
 * @property {number} firings
 * @property {number} cheapest the shortest run so far, in milliseconds
 *
 * @typedef {object} Timer
 * @property {number} id
 * @property {number} due
 * @property {(due: number) => void} run
 * @property {Habit} habit
 * @property {Round | undefined} round the round of a loop that set it
 * @property {number | undefined} every the period of an interval
 * @property {"far" | "fresh" | "repeating"} kind
 *
 * @typedef {ReturnType<typeof createClock>} Clock
 */

/**
 * @param {Config} config
 * @param {Work} work
 * @param {Loops} loops
 */
function createClock(config, work, loops) {
  const realNow = performance.now.bind(performance);
  /** @type {Map<number, Timer>} */
  const timers = new OwnMap();
  /** @type {Map<string, Map<number, Habit>>} by source text and delay */
  const habits = new OwnMap();
  /** @type {WeakMap<Function, string>} */
  const sources = new OwnWeakMap();
  let skipped = inheritedSkip(config);
  const now = () => realNow() + skipped;

  let lastID = 0;
  let span = config.near;
  let horizon = now() + span;
  /** The horizon as the last real progress set it. What repeats beyond it may be an idle timer running out. */
  let trusted = horizon;
  /** Set from a poll's request to the next round of any loop. What changes meanwhile is the server's doing. */
  let answerDue = false;
  let freshUntil = now() + FRESH_TIME;
  /** Up to this time every timer runs, the far ones too. */
  let openUntil = config.live ? Infinity : 0;
  let wakeAt = Infinity;
  /** Set while the timers are skipped through, one after another. A real wake-up for each would cost more than it. */
  let skipping = false;
  /** @type {number | undefined} the text's size at the first report after the horizon last moved */
  let baseline;
  let extensions = 0;
  /** Up to this time, frames come at their full rate. */
  let livelyUntil = 0;
  let largestSize = 0;
  const enliven = () => (livelyUntil = max(livelyUntil, now() + span + ACTION_HORIZON));

  /** @type {(timer: Timer) => boolean} */
  const isFresh = (timer) => timer.kind === "fresh" && !loops.isOrnament(timer.habit.loop);
  /** @type {(timer: Timer) => boolean} */
  const isRepeating = (timer) => timer.kind !== "far" && !isFresh(timer);
  /** @type {(timer: Timer) => boolean} */
  const runnable = (timer) => timer.due <= openUntil || (timer.kind !== "far" && timer.due <= horizon) || isFresh(timer);
  /** @type {(habit: Habit) => boolean} whether it has had all of its fresh firings */
  const isSpent = (habit) => habit.firings >= (habit.allowance > 0 && loops.isPromising(habit.loop) ? FRESH_LINKS : habit.allowance);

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
    if (!timer || timer.due >= wakeAt || skipping) return;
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
    if (habit.loop) answerDue = false;
    if (habit.firings > 0 && due > trusted && due > openUntil && !answerDue) {
      trusted = now() + span;
      clock.beforeGuess();
    }
    if (isFresh(timer)) {
      work.begun++;
      horizon = max(horizon, now() + min(span, ACTION_HORIZON));
    }
    work.stirred++;
    habit.firings++;
    if (timer.every === undefined) timers.delete(timer.id);
    else schedule(timer, timer.every);
    loops.watch(habit.loop ? loops.nextRound(habit.loop, isSpent(habit)) : timer.round);
    const start = realNow();
    clock.ticking = habit.firings > 1;
    timer.run(due);
    clock.ticking = false;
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
    else timer.kind = !isSpent(timer.habit) && now() < freshUntil ? "fresh" : "repeating";
    timer.due = now() + (timer.kind === "repeating" ? max(delay, SHORTEST_REPEAT) : delay);
    if (timer.kind === "fresh") work.begun++;
  }

  /**
   * Closures are made anew for each round of a loop, so a callback is known by its source text. Libraries wrap every
   * callback in the same function, so the delay counts too.
   * @param {Function | string} callback
   * @param {number} delay
   * @param {number} allowance
   * @returns {Habit}
   */
  function habitOf(callback, delay, allowance) {
    let source = typeof callback === "string" ? callback : sources.get(callback);
    if (source === undefined) sources.set(callback, (source = sourceOf(callback)));
    if (!habits.has(source)) habits.set(source, new OwnMap());
    const byDelay = habits.get(source);
    if (byDelay.has(delay)) return byDelay.get(delay);
    let fired = 0;
    let hasPolled = false;
    for (const other of byDelay.values()) {
      fired += other.firings > 0 ? 1 : 0;
      hasPolled ||= loops.isPromising(other.loop);
    }
    const loop = loops.create(source, delay, hasPolled);
    const habit = { loop, firings: 0, cheapest: Infinity, allowance: fired >= FRESH_DELAYS ? 0 : allowance };
    if (byDelay.size < MOST_DELAYS) byDelay.set(delay, habit);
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
    const timer = { id: ++lastID, due: 0, run, habit, round: loops.current(), every, kind: "fresh" };
    schedule(timer, delay);
    if (habit.firings === 0 && timer.kind === "fresh") noteProgress();
    timers.set(timer.id, timer);
    if (!work.left && runnable(timer)) wakeFor(timer);
    return timer;
  }

  function noteProgress() {
    horizon = max(horizon, now() + span);
    trusted = max(trusted, now() + span);
    baseline = undefined;
  }

  const clock = {
    now,
    /** Whether a timer is running that has run before. */
    ticking: false,
    skipped: () => skipped,

    /** Called before a repeating timer runs beyond the horizon of the last real progress. */
    beforeGuess() {},

    /** Called when the timers that were run on a guess have led to a poll. It tells whether the guess was forgotten. */
    forgetGuess: () => false,

    /** @param {number} total brings a new realm's clock up to the page's, without bringing its timers nearer */
    alignTo(total) {
      const lag = max(0, total - skipped);
      skipped += lag;
      horizon += lag;
      trusted += lag;
      livelyUntil += lag;
      freshUntil += lag;
      for (const timer of timers.values()) timer.due += lag;
      wakeAt = Infinity;
      wakeFor(earliest(runnable));
    },

    /**
     * @param {Function | string} cause identifies the timer as repeating or not
     * @param {number} delay
     * @param {() => void} run
     * @returns {number} the timer's id
     */
    after: (cause, delay, run) => add(habitOf(cause, delay, FRESH_LINKS), delay, run).id,

    /**
     * Runs a callback in the next animation frame. A costly callback gets fewer frames, as on a slow machine, and so
     * does a loop that has run for long while the page gained nothing.
     * @param {Function | string} cause
     * @param {(time: number) => void} run
     */
    nextFrame(cause, run) {
      const habit = habitOf(cause, -1, FRESH_TICKS);
      if (habit.firings < FRESH_TICKS) enliven();
      const slowness = now() > livelyUntil ? Infinity : floor(habit.cheapest * 3);
      const frames = habit.firings < FRESH_TICKS ? 1 : min(1 + slowness, floor(SLOWEST_FRAME / FRAME));
      const due = (floor(now() / FRAME) + frames) * FRAME;
      const timer = add(habit, due - now(), run);
      timer.due = due;
      return timer.id;
    },

    /**
     * @param {Function | string} cause
     * @param {number} period
     * @param {() => void} run
     */
    every: (cause, period, run) => add(habitOf(cause, period, FRESH_TICKS), period, run, period).id,

    /** @param {unknown} id */
    cancel: (id) => void timers.delete(+id),

    runDue,

    /** @returns {string} the code of a promising poll that is still going, or "" */
    poll() {
      const loop = earliest((timer) => loops.willPoll(timer.habit.loop))?.habit.loop;
      return loop ? loop.sequel || loop.code : "";
    },

    /** Tells whether the rounds that some loop gets depend on whether the page says that it is loading. */
    doubts: () => earliest(({ habit: { loop } }) => loops.willPoll(loop) || loop?.restylings > 0) !== undefined,

    /** Gives the repeating timers more time, because the page has made progress. */
    extend() {
      enliven();
      noteProgress();
      wakeFor(earliest(runnable));
    },

    /** Prepares for a scroll or click: the timers that it sets off are fresh, though earlier ones set them too. */
    beforeAction() {
      const waiting = new OwnSet();
      for (const timer of timers.values()) waiting.add(timer.habit);
      for (const byDelay of habits.values()) {
        byDelay.forEach((habit, delay) => waiting.has(habit) || byDelay.delete(delay));
      }
      freshUntil = now() + FRESH_TIME;
      span = min(span, ACTION_HORIZON);
      clock.extend();
    },

    /**
     * Moves the clock to the next timer and runs it, or to end if that comes first. Until endSkip, no other timer runs
     * by itself.
     * @param {number} end
     * @returns {boolean} whether a timer ran
     */
    skipTowards(end) {
      const timer = earliest(runnable);
      const reached = timer !== undefined && timer.due <= end;
      // The small excess keeps rounding from leaving the clock just short of the timer.
      skipped += max(0, (reached ? timer.due : end) - now() + 0.001);
      skipping = true;
      wakeAt = Infinity;
      return reached && runDue();
    },

    endSkip() {
      skipping = false;
      wakeFor(earliest(runnable));
    },

    /**
     * Tells how far away the next fresh timer is and, if repeating ones are still to run, the horizon. Either is -1
     * if there is none.
     * @param {number} size the present size of the page's text
     * @returns {{fresh: number, repeating: number}}
     */
    pending(size) {
      const repeating = earliest(isRepeating);
      baseline ??= size;
      if (size > largestSize) enliven();
      largestSize = max(largestSize, size);
      if (repeating && !runnable(repeating) && size > baseline && extensions < GROWTH_EXTENSIONS) {
        extensions++;
        enliven();
        horizon = now() + span;
        baseline = size;
        wakeFor(repeating);
      }
      const fresh = earliest(isFresh);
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

  loops.afterPoll = () => {
    answerDue = true;
    if (clock.forgetGuess()) trusted = now();
  };

  return clock;
}

/**
 * @param {Config} config
 * @returns {number} how far the parent frame's clock has been moved, if this realm can tell
 */
function inheritedSkip(config) {
  try {
    return globalThis.parent[config.name]?.skipped() ?? 0;
  } catch {
    return 0;
  }
}
