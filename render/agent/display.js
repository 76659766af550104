// A headless tab is kept minimised, because layout and paint are a third of a page's cost. Chrome then produces no
// frames, so this file stands in for what frames drive: animation callbacks, and the ends of transitions and
// animations. The page is told that it is visible.

/* global apply, abs, OwnMap, OwnSet, OwnWeakMap, around, aroundAccessor, aroundConstructor, getter, unbind, guarded, listen, dispatch */
/* exported installDisplay */

/** @typedef {ReturnType<typeof installDisplay>} Display */

/**
 * @param {Config} config
 * @param {Work} work
 * @param {Clock} clock
 * @param {DOM} dom
 */
function installDisplay(config, work, clock, dom) {
  const documents = Document.prototype;
  const isHidden = getter(documents, "hidden");
  const realFrame = requestAnimationFrame.bind(window);
  const documentAnimations = unbind(documents.getAnimations);
  const rootAnimations = unbind(ShadowRoot.prototype.getAnimations);

  const events = ["transitionend", "transitionstart", "transitionrun", "animationend", "animationstart"];
  const animationEvents = new OwnSet([...events, "webkitTransitionEnd", "webkitAnimationEnd"]);
  /** Whether the page could notice a CSS animation. Finding them computes styles, which other pages are spared. */
  let watched = false;
  /** @type {Set<Animation>} animations made by script and not yet seen to start */
  const scripted = new OwnSet();
  /** @type {Map<Animation, number>} the timer that ends each running animation */
  const running = new OwnMap();

  const display = {
    /** Tells whether Chrome is producing no frames, and so none of the events that come with them. */
    frameless: () => isHidden(document),

    /** Gives Chrome time to deliver the events of its next frame, if it produces any. */
    awaitRealFrame() {
      if (display.frameless()) return;
      const release = work.hold("frame", 1000);
      realFrame(() => realFrame(release));
    },

    /** Finds the animations that have begun, and sets a timer for the end of each. */
    followAnimations() {
      for (const animation of scripted) follow(animation);
      if (!watched) return;
      dom.eachRoot((root) => {
        const found = (root === document ? documentAnimations : rootAnimations)(root);
        for (let i = 0; i < found.length; i++) follow(found[i]);
      });
    },

    /** Looks for handlers in the markup, which no wrapper sees. */
    findHandlers() {
      if (!watched) dom.select("[ontransitionend], [onanimationend], [onanimationstart]", () => (watched = true));
    },
  };

  /** @param {Animation} animation */
  function follow(animation) {
    if (animation.playState === "paused" || running.has(animation)) return;
    scripted.delete(animation);
    if (animation.playState === "idle" || !animation.effect) return;
    const { endTime } = animation.effect.getComputedTiming();
    if (typeof endTime !== "number") return; // driven by scrolling
    const elapsed = animation.currentTime ?? 0;
    const left = (animation.playbackRate < 0 ? elapsed : endTime - elapsed) / abs(animation.playbackRate);
    const cause = `animation ${animation.animationName ?? animation.transitionProperty ?? ""}`;
    running.set(animation, left <= config.near ? clock.after(cause, left > 0 ? left : 0, () => end(animation)) : 0);
    announce(animation, "start");
  }

  /** @param {Animation} animation */
  function end(animation) {
    running.delete(animation);
    if (animation.playState === "idle" || animation.playState === "paused") return;
    animation.finish();
    announce(animation, "end");
    display.awaitRealFrame();
  }

  /**
   * Fires the event that a frame would.
   * @param {Animation} animation
   * @param {"start" | "end"} moment
   */
  function announce(animation, moment) {
    if (!display.frameless()) return;
    const { target, pseudoElement } = animation.effect;
    const { animationName, transitionProperty: propertyName } = animation;
    const elapsedTime = moment === "end" ? animation.effect.getComputedTiming().activeDuration / 1000 : 0;
    const init = { bubbles: true, elapsedTime, pseudoElement: pseudoElement ?? "", animationName, propertyName };
    if (moment === "end") dispatch(animation, new AnimationPlaybackEvent("finish", { currentTime: animation.currentTime }));
    if (!target) return;
    if (propertyName && moment === "start") dispatch(target, new TransitionEvent("transitionrun", init));
    if (propertyName) dispatch(target, new TransitionEvent(`transition${moment}`, init));
    else if (animationName) dispatch(target, new AnimationEvent(`animation${moment}`, init));
  }

  dom.watchListeners((target, type) => {
    watched ||= animationEvents.has(type);
  });
  for (const owner of [window, documents, HTMLElement.prototype]) dom.watchHandlers(owner, events);
  /** @type {Advice} */
  const asksForAnimations = (original, self, args) => {
    watched = true;
    return apply(original, self, args);
  };
  around(Element.prototype, "getAnimations", asksForAnimations);
  around(documents, "getAnimations", asksForAnimations);
  around(Element.prototype, "animate", (original, self, args) => {
    const animation = apply(original, self, args);
    scripted.add(animation);
    return animation;
  });
  around(Animation.prototype, "play", (original, animation, args) => {
    scripted.add(animation);
    return apply(original, animation, args);
  });

  around(window, "requestAnimationFrame", (original, self, args) => {
    if (typeof args[0] !== "function") return apply(original, self, args);
    return clock.nextFrame(args[0], (time) => {
      guarded(args[0], window, [time]);
      // A frame computes styles, which is what lets a change in the next one start a transition.
      display.followAnimations();
    });
  });
  window.webkitRequestAnimationFrame = requestAnimationFrame;
  window.webkitCancelAnimationFrame = cancelAnimationFrame;

  around(HTMLDialogElement.prototype, "close", (original, dialog, args) => {
    const { open } = dialog;
    apply(original, dialog, args);
    if (open && display.frameless()) clock.nextFrame("dialog", () => dispatch(dialog, new Event("close")));
    else if (open) display.awaitRealFrame();
  });

  // Some pages put off their work until the first paint has been reported.
  const performanceCallbacks = new OwnWeakMap();
  aroundConstructor("PerformanceObserver", (observer, args) => performanceCallbacks.set(observer, args[0]));
  around(PerformanceObserver.prototype, "observe", (original, observer, args) => {
    const entryType = args[0]?.type ?? args[0]?.entryTypes?.[0];
    if (entryType !== "paint" && entryType !== "largest-contentful-paint") return apply(original, observer, args);
    const callback = performanceCallbacks.get(observer);
    clock.nextFrame(callback, (startTime) => {
      const entries = [{ entryType, name: entryType === "paint" ? "first-contentful-paint" : "", startTime, duration: 0 }];
      const list = () => entries;
      guarded(callback, observer, [{ getEntries: list, getEntriesByName: list, getEntriesByType: list }, observer]);
    });
    return args[0].entryTypes?.length > 1 ? apply(original, observer, args) : undefined;
  });

  around(documents, "startViewTransition", (original, self, args) => {
    const transition = apply(original, self, args);
    work.holdFor("view transition", transition.finished);
    return transition;
  });

  for (const name of ["hidden", "webkitHidden"]) aroundAccessor(documents, name, "get", () => false);
  for (const name of ["visibilityState", "webkitVisibilityState"]) aroundAccessor(documents, name, "get", () => "visible");
  around(documents, "hasFocus", () => true);
  listen(window, "visibilitychange", (event) => event.stopImmediatePropagation(), true);

  return display;
}
