// The page's ways to set a timer and to read the time, all led to the agent's clock.

/* global apply, construct, max, floor, OwnPromise, OwnProxy, around, aroundAccessor, onFirstUse, getPrototypeOf, guarded,
   then */
/* exported installTimers */

/**
 * @param {Config} config
 * @param {Work} work
 * @param {Clock} clock
 */
function installTimers(config, work, clock) {
  const { now } = clock;
  const realSetTimeout = setTimeout;
  const Controller = AbortController;

  /**
   * @param {boolean} repeats
   * @param {any[]} args those of setTimeout
   * @returns {number} the timer's id
   */
  function setTimer(repeats, args) {
    const handler = typeof args[0] === "function" ? args[0] : `${args[0]}`;
    const rest = [];
    for (let i = 2; i < args.length; i++) rest[i - 2] = args[i];
    // Chrome's own timer compiles a string, so that the page's policy on eval applies.
    const run = () => (typeof handler === "function" ? guarded(handler, globalThis, rest) : guarded(realSetTimeout, globalThis, [args[0]]));
    return (repeats ? clock.every : clock.after)(handler, max(0, args[1] | 0), run);
  }

  /** @type {(repeats: boolean) => Advice} a function that is borrowed from a frame sets its receiver's timer */
  const timerSetter = (repeats) => (original, self, args) => (self?.[config.name]?.setTimer ?? setTimer)(repeats, args);
  around(globalThis, "setTimeout", timerSetter(false));
  around(globalThis, "setInterval", timerSetter(true));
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

  around(AbortSignal, "timeout", (original, self, args) => {
    if (!(args[0] <= config.near)) return apply(original, self, args);
    const controller = new Controller();
    clock.after("signal", args[0], () => controller.abort(new DOMException("signal timed out", "TimeoutError")));
    return controller.signal;
  });

  if (typeof document === "object") {
    onFirstUse(Document.prototype, "timeline", (timeline) => aroundAccessor(getPrototypeOf(getPrototypeOf(timeline)), "currentTime", "get",
      (original, self, args) => (self === timeline ? now() : apply(original, self, args))));
  }
  const RealDate = Date;
  const realDateNow = Date.now;
  const dateNow = () => floor(realDateNow() + clock.skipped());
  around(Performance.prototype, "now", () => now());
  around(Date, "now", dateNow);
  globalThis.Date = RealDate.prototype.constructor = new OwnProxy(RealDate, {
    __proto__: null,
    apply: () => `${new RealDate(dateNow())}`,
    construct: (original, args, newTarget) => construct(original, args.length > 0 ? args : [dateNow()], newTarget),
  });

  return { setTimer };
}
