// Intersection and resize observers are driven by frames, so the agent stands in for them. That also reaches lazy
// content without scrolling: once the page has settled, each observed element is brought "into view" in turn,
// wherever it is.

/* global OwnMap, OwnSet, guarded */
/* exported installObservers */

/** How far, in pixels, new content must push an unchanged element for it to count as the end of a growing list. */
const SENTINEL_SHIFT = 64;

/**
 * @typedef {{inView: boolean | undefined, position: number, text: number}} Sighting
 * @typedef {ReturnType<typeof installObservers>} Observers
 */

/**
 * @param {Config} config
 * @param {Clock} clock
 * @param {DOM} dom
 */
function installObservers(config, clock, dom) {
  const RealIntersectionObserver = IntersectionObserver;
  const RealResizeObserver = ResizeObserver;
  const intersections = createRegistry();
  const resizes = createRegistry();

  /** Keeps the observers of one kind that have targets, each with its callback and a state for each target. */
  function createRegistry() {
    /** @type {Map<object, {callback: Function, targets: Map<Element, any>}>} */
    const active = new OwnMap();
    return {
      active,

      /**
       * @param {typeof IntersectionObserver | typeof ResizeObserver} Real
       * @param {(observer: object) => void} report delivers an observer's first entries
       */
      subclass: (Real, report) => class extends Real {
        #record;
        #scheduled = false;

        constructor(callback, options) {
          super(callback, options);
          this.#record = { callback, targets: new OwnMap() };
        }

        observe(target, options) {
          // Chrome checks the arguments. For a person at the window, it also does the observing.
          super.observe(target, options);
          if (config.live) return;
          super.unobserve(target);
          const { callback, targets } = this.#record;
          if (!targets.has(target)) targets.set(target, undefined);
          active.set(this, this.#record);
          if (this.#scheduled) return;
          this.#scheduled = true;
          clock.nextFrame(callback, () => {
            this.#scheduled = false;
            if (active.has(this)) report(this);
          });
        }

        unobserve(target) {
          super.unobserve(target);
          this.#record.targets.delete(target);
          if (this.#record.targets.size === 0) active.delete(this);
        }

        disconnect() {
          super.disconnect();
          this.#record.targets.clear();
          active.delete(this);
        }
      },
    };
  }

  /**
   * An element's distance from the start of the page, down plus across, however its ancestors are scrolled.
   * @param {Element} element
   */
  function positionOf(element) {
    const { top, left } = dom.rectangle(element);
    let position = top + left;
    for (let node = dom.parentNode(element); node; node = dom.parentNode(node)) {
      node = dom.unwrap(node);
      position += (node.scrollTop ?? 0) + (node.scrollLeft ?? 0);
    }
    return position;
  }

  /**
   * Records that target is in or out of view, and returns the entry that says so.
   * @param {Map<Element, Sighting>} targets
   * @param {Element} target
   * @param {boolean} inView
   */
  function sight(targets, target, inView) {
    const box = dom.rectangle(target);
    targets.set(target, { inView, position: inView ? positionOf(target) : 0, text: inView ? dom.textContent(target).length : 0 });
    return {
      target,
      time: clock.now(),
      isIntersecting: inView,
      isVisible: inView,
      intersectionRatio: inView ? 1 : 0,
      boundingClientRect: box,
      intersectionRect: inView ? box : new DOMRect(),
      rootBounds: new DOMRect(0, 0, innerWidth, innerHeight),
    };
  }

  /** @param {object} observer */
  function reportFirstSightings(observer) {
    const { callback, targets } = intersections.active.get(observer);
    const entries = [];
    targets.forEach((sighting, target) => {
      if (sighting) return;
      const box = dom.rectangle(target);
      const inView = dom.isDisplayed(target) && box.top <= innerHeight && box.bottom >= 0 && box.left <= innerWidth && box.right >= 0;
      entries[entries.length] = sight(targets, target, inView);
    });
    if (entries.length > 0) guarded(callback, observer, [entries, observer]);
  }

  /**
   * @param {Element} target
   * @param {Sighting | undefined} sighting
   * @returns {boolean} whether a visitor who scrolled on would have target enter the view
   */
  function wouldEnter(target, sighting) {
    if (!sighting || !dom.isDisplayed(target)) return false;
    if (!sighting.inView) return true;
    return dom.textContent(target).length === sighting.text && positionOf(target) - sighting.position >= SENTINEL_SHIFT;
  }

  /**
   * @param {Element} target
   * @returns {string} the target's size, in a form to compare
   */
  const sizeOf = (target) => `${target.clientWidth} ${target.clientHeight} ${target.offsetWidth}`;

  /** @param {object} observer */
  function reportSizes(observer) {
    const { callback, targets } = resizes.active.get(observer);
    const entries = [];
    targets.forEach((size, target) => {
      if (size === sizeOf(target)) return;
      targets.set(target, sizeOf(target));
      const border = dom.rectangle(target);
      const style = dom.style(target);
      const left = parseFloat(style.paddingLeft) || 0;
      const top = parseFloat(style.paddingTop) || 0;
      const width = target.clientWidth && target.clientWidth - left - (parseFloat(style.paddingRight) || 0);
      const height = target.clientHeight && target.clientHeight - top - (parseFloat(style.paddingBottom) || 0);
      const content = [{ inlineSize: width, blockSize: height }];
      entries[entries.length] = {
        target,
        contentRect: new DOMRect(left, top, width, height),
        contentBoxSize: content,
        devicePixelContentBoxSize: content,
        borderBoxSize: [{ inlineSize: target.offsetWidth ?? border.width, blockSize: target.offsetHeight ?? border.height }],
      };
    });
    if (entries.length > 0) guarded(callback, observer, [entries, observer]);
  }

  window.IntersectionObserver = intersections.subclass(RealIntersectionObserver, reportFirstSightings);
  window.ResizeObserver = resizes.subclass(RealResizeObserver, reportSizes);

  return {
    /** Schedules a report to each resize observer that has a target whose size changed. */
    followSizes() {
      resizes.active.forEach(({ callback, targets }, observer) => {
        let changed = false;
        targets.forEach((size, target) => (changed ||= size !== undefined && size !== sizeOf(target)));
        if (changed) clock.nextFrame(callback, () => resizes.active.has(observer) && reportSizes(observer));
      });
    },

    any: () => intersections.active.size > 0,

    /**
     * Finds the observed elements that have not been in view, or that new content has pushed out of it.
     * @returns {(() => void) | undefined} a function that brings them into view, if there are any
     */
    unseen() {
      const found = new OwnSet();
      intersections.active.forEach(({ callback, targets }, observer) => {
        targets.forEach((sighting, target) => {
          if (wouldEnter(target, sighting)) found.add({ observer, callback, targets, target });
        });
      });
      if (found.size === 0) return undefined;
      return () => {
        // All entries are made first, so that a callback's changes do not cause a layout for each.
        const calls = new OwnSet();
        for (const { observer, callback, targets, target } of found) {
          if (targets.get(target).inView) calls.add({ observer, callback, targets, entry: sight(targets, target, false) });
          calls.add({ observer, callback, targets, entry: sight(targets, target, true) });
        }
        for (const { observer, callback, targets, entry } of calls) {
          if (targets.has(entry.target)) guarded(callback, observer, [[entry], observer]);
        }
      };
    },

    /** Hands the observing back to Chrome. It is called after config.live is set. */
    release() {
      const handBack = ({ targets }, observer) => targets.forEach((state, target) => observer.observe(target));
      intersections.active.forEach(handBack);
      resizes.active.forEach(handBack);
    },
  };
}
