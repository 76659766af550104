// Intersection and resize observers are driven by frames, so the agent stands in for them. That also reaches lazy
// content without scrolling: once the page has settled, each observed element is brought "into view" in turn,
// wherever it is.

/* global max, min, OwnMap, OwnSet, guarded */
/* exported installObservers */

/** An element with no more text than this, which new content pushes this many pixels on, marks the end of a list. */
const SENTINEL_TEXT = 100;
const SENTINEL_SHIFT = 64;

/**
 * @typedef {{inView: boolean, position: number, late: boolean}} Sighting late is set if the target came by exploring
 * @typedef {ReturnType<typeof installObservers>} Observers
 */

/**
 * @param {Config} config
 * @param {Work} work
 * @param {Clock} clock
 * @param {DOM} dom
 */
function installObservers(config, work, clock, dom) {
  const RealIntersectionObserver = IntersectionObserver;
  const RealResizeObserver = ResizeObserver;
  const intersections = createRegistry();
  const resizes = createRegistry();
  let revealing = false;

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
    const { width, height } = dom.viewport();
    let box = dom.rectangle(target);
    if (inView) box = new DOMRect(min(max(box.x, 0), width - 1), min(max(box.y, 0), height / 2), box.width, box.height);
    const before = targets.get(target);
    targets.set(target, { inView, position: inView ? positionOf(target) : 0, late: before ? before.late || before.inView : revealing });
    return {
      target,
      time: clock.now(),
      isIntersecting: inView,
      isVisible: inView,
      intersectionRatio: inView ? 1 : 0,
      boundingClientRect: box,
      intersectionRect: inView ? box : new DOMRect(),
      rootBounds: new DOMRect(0, 0, width, height),
    };
  }

  /** @param {object} observer */
  function reportFirstSightings(observer) {
    const { callback, targets } = intersections.active.get(observer);
    const entries = [];
    const { width, height } = dom.viewport();
    targets.forEach((sighting, target) => {
      if (sighting) return;
      const box = dom.rectangle(target);
      const inView = dom.isDisplayed(target) && box.top <= height && box.bottom >= 0 && box.left <= width && box.right >= 0;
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
    const text = dom.textContent(target).length;
    const least = text === 0 ? min(dom.rectangle(target).height + 1, SENTINEL_SHIFT) : SENTINEL_SHIFT;
    return text <= SENTINEL_TEXT && positionOf(target) - sighting.position >= least;
  }

  /** @param {Set<{observer: object, callback: Function, targets: Map<Element, Sighting>, target: Element, position: number}>} waiting */
  function revealNextScreen(waiting) {
    let first = Infinity;
    for (const { position } of waiting) first = min(first, position);
    const end = first + dom.viewport().height;
    // All entries are made first, so that a callback's changes do not cause a layout for each.
    const calls = new OwnSet();
    for (const item of waiting) {
      const { targets, target } = item;
      if (item.position > end || !waiting.delete(item) || !targets.get(target)) continue;
      if (targets.get(target).inView) calls.add({ item, entry: sight(targets, target, false) });
      calls.add({ item, entry: sight(targets, target, true) });
    }
    for (const { item: { observer, callback, targets }, entry } of calls) {
      if (targets.has(entry.target)) guarded(callback, observer, [[entry], observer]);
    }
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
     * @returns {{late: boolean, reveal: () => void} | undefined} if there are any, a function that brings them into
     *   view a screen at a time until the page starts to work, and whether they all are the results of exploring
     */
    unseen() {
      const found = new OwnSet();
      let late = true;
      intersections.active.forEach(({ callback, targets }, observer) => {
        targets.forEach((sighting, target) => {
          if (!wouldEnter(target, sighting)) return;
          found.add({ observer, callback, targets, target, position: positionOf(target) });
          late &&= sighting.late || sighting.inView;
        });
      });
      if (found.size === 0) return undefined;
      return {
        late,
        reveal() {
          revealing = true;
          const { begun } = work;
          while (found.size > 0 && work.begun === begun) revealNextScreen(found);
        },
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
