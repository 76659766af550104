// Exploring does what a reader would do to see the rest of a settled page: move the mouse, unfold, scroll and click.
// It takes one action at a time, and the page settles again after each. Content that an action takes away, as the rows of
// a virtualised list or the panel of a tab, is kept for the capture.

/* global apply, max, OwnMap, OwnSet, OwnWeakMap, OwnWeakSet, around, listen, dispatch, unbind */
/* exported installExplorer */

/** The share of a scroller's height that one step moves. The overlap lets no row pass unseen. */
const SCROLL_STEP = 0.8;
/** How many scroll steps are allowed for each batch that the limit allows. */
const STEPS_PER_BATCH = 10;
/** The most text that a section has beside its summary while its content is yet to be loaded. */
const LONGEST_PLACEHOLDER = 40;

/**
 * @param {Config} config
 * @param {Clock} clock
 * @param {DOM} dom
 * @param {Display} display
 * @param {Observers} observers
 * @param {Flattener} flattener
 */
function installExplorer(config, clock, dom, display, observers, flattener) {
  const Mutations = MutationObserver;
  const closest = unbind(Element.prototype.closest);
  const scrollElement = unbind(Element.prototype.scrollTo);
  /** @type {Set<EventTarget>} */
  const scrollListeners = new OwnSet();
  /** @type {Set<EventTarget>} ancestors that listen for their descendants' scroll events */
  const scrollDelegates = new OwnSet();
  /** @type {Map<Element, {id: number, extent: number, stuckAt: number, lostText: boolean, begun: boolean, rewound: boolean}>} */
  const scrollers = new OwnMap();
  /** @type {Set<string>} */
  const clicked = new OwnSet();
  /** @type {Set<string>} */
  const routes = new OwnSet();
  /** @type {Set<{target: EventTarget, type: string}>} the listeners that wait for a first sign of a reader */
  const awaited = new OwnSet();
  const readerEvents = new OwnSet(["mousemove", "mouseover", "wheel", "touchstart"]);
  /** @type {Set<EventTarget>} those that listen for being opened */
  const toggles = new OwnSet();
  /** @type {WeakMap<Element, number>} how often each section has been opened */
  const openings = new OwnWeakMap();
  /** @type {Set<string>} the page's texts after each click, to tell when a pager has gone round */
  const clickedTexts = new OwnSet();

  /** The page's URL when exploring began. Later changes are the explorer's doing, not a redirect. */
  let address = "";
  let state = null;
  /** Set once the way back from another route has not brought back the same content. */
  let stranded = false;
  let batches = 0;
  let steps = 0;
  let limited = false;
  /** How many more empty sections may be opened. It bounds a tree that loads its branches, and leaves scrolling its steps. */
  let sectionsLeft = config.scrollLimit * STEPS_PER_BATCH;
  let sizeBefore = 0;
  /** @type {"unfold" | "reveal" | "batch" | "scroll" | "click" | "back" | ""} */
  let lastAction = "";
  /** @type {Element | undefined} */
  let lastTarget;
  let lastKey = "";
  /** @type {Set<{parent: Node, tokens: string[]}>} what the last click took away */
  const takenByClick = new OwnSet();
  let addedByClick = new OwnWeakSet();

  dom.watchListeners((target, type, capture) => {
    if (type === "scroll" || type === "scrollend") {
      if (capture) scrollDelegates.add(target);
      scrollListeners.add(target);
    }
    if (type === "toggle") toggles.add(target);
    const isGlobal = target === window || target === document;
    if ((readerEvents.has(type) && isGlobal && !capture) || type === "contentvisibilityautostatechange") awaited.add({ target, type });
  });
  // A timer that keeps measuring an element is waiting for it to be scrolled to.
  around(Element.prototype, "getBoundingClientRect", (original, self, args) => {
    if (clock.ticking) scrollListeners.add(window);
    return apply(original, self, args);
  });
  for (const owner of [window, Document.prototype, HTMLElement.prototype]) dom.watchHandlers(owner, ["scroll", "scrollend"]);
  dom.watchHandlers(HTMLElement.prototype, ["toggle"]);

  /** @param {MutationRecord[]} records */
  function noteLosses(records) {
    if (lastAction !== "scroll" && lastAction !== "click" && lastAction !== "unfold") return;
    const losses = new OwnSet();
    /** @type {Map<Node, Set<Node>>} for a page that takes a row apart as it removes it, the parts */
    const parts = new OwnMap();
    for (let r = 0; r < records.length; r++) {
      const { type, target, oldValue, addedNodes, removedNodes } = records[r];
      if (type === "characterData" && dom.nodeType(target) === 3 && dom.isConnected(target) && !addedByClick.has(target)) {
        losses.add({ parent: dom.parentNode(target), content: new Text(oldValue) });
      }
      for (let i = 0; i < removedNodes.length; i++) {
        const node = removedNodes[i];
        if (dom.isConnected(node) || addedByClick.has(node)) continue;
        if (dom.isConnected(target)) losses.add({ parent: target, content: node });
        else parts.set(target, (parts.get(target) ?? new OwnSet()).add(node));
      }
      // What a click both adds and removes, as a spinner, was never there to read.
      if (lastAction !== "click") continue;
      if (type === "characterData") addedByClick.add(target);
      for (let i = 0; i < addedNodes.length; i++) addedByClick.add(addedNodes[i]);
    }

    for (const loss of losses) {
      const parent = dom.unwrap(loss.parent);
      const tokens = flattener.flatten(loss.content, parts);
      if (!flattener.hasText(tokens)) continue;
      if (lastAction === "click") {
        takenByClick.add({ parent, tokens });
      } else if (lastAction === "unfold") {
        // A closed section is like a tab that a click has left. What goes from an open one was only a placeholder.
        if (dom.nodeType(parent) === 1 && closest(parent, "details")?.open === false) flattener.keep(parent, tokens, "click");
      } else {
        const scroller = scrollers.get(lastTarget);
        scroller.lostText = true;
        flattener.keep(parent, tokens, `scroll${scroller.id}`);
      }
    }
  }

  function begin() {
    address = location.href;
    ({ state } = history);
    dom.adoptDeclaredRoots();
    const mutations = new Mutations(noteLosses);
    const watch = (root) => mutations.observe(root, { subtree: true, childList: true, characterDataOldValue: true });
    dom.eachRoot(watch);
    dom.watchRoots(watch);
    listen(navigation, "navigate", (event) => {
      if (config.live || event.destination.sameDocument) return;
      routes.add(event.destination.url);
      event.preventDefault();
    });
  }

  /** @type {(url: URL | Location) => string} the part of a URL that names a page of a one-page app */
  const routeOf = (url) => url.pathname + (url.hash[1] === "/" || url.hash[1] === "!" ? url.hash : "");
  const leftThePage = () => routeOf(location) !== routeOf(new URL(address));

  /** @returns {Set<Element>} the elements whose scrolling the page listens to */
  function listenedScrollers() {
    const found = new OwnSet();
    const page = document.scrollingElement;
    for (const target of scrollListeners) {
      if (scrollDelegates.has(target) && dom.expando(target, "_reactListening") && target !== document) continue;
      if (target === window || target === document || target === document.body) found.add(page);
      if (target instanceof Element) found.add(target);
    }
    dom.select("[onscroll]", (element) => found.add(element === document.body ? page : element));
    if (scrollDelegates.has(window)) {
      dom.select("*", (element) => {
        if (element.scrollHeight <= element.clientHeight) return;
        const { overflowY } = dom.style(element);
        if (overflowY === "auto" || overflowY === "scroll") found.add(element);
      });
    }
    found.delete(null);
    return found;
  }

  /**
   * @param {Element} element
   * @param {"top" | "left"} side
   * @param {number} offset
   * @param {number} [across] the offset on the other side
   * @returns {boolean} whether it moved
   */
  function scrollTo(element, side, offset, across) {
    const { scrollTop, scrollLeft } = element;
    scrollElement(element, side === "top" ? { top: offset, left: across, behavior: "instant" } : { top: across, left: offset, behavior: "instant" });
    if (element.scrollTop === scrollTop && element.scrollLeft === scrollLeft) return false;
    start("scroll", element);
    const isPage = element === document.scrollingElement;
    if (display.frameless()) {
      dispatch(isPage ? document : element, new Event("scroll", { bubbles: isPage }));
      dispatch(isPage ? document : element, new Event("scrollend", { bubbles: isPage }));
    }
    display.awaitRealFrame();
    return true;
  }

  /**
   * Measures a scroller downwards or, if that leads nowhere, sideways.
   * @param {Element} element
   * @returns {{side: "top" | "left", offset: number, extent: number, view: number}}
   */
  const measure = (element) => (element.scrollHeight > element.clientHeight + 1
    ? { side: "top", offset: element.scrollTop, extent: element.scrollHeight, view: element.clientHeight }
    : { side: "left", offset: element.scrollLeft, extent: element.scrollWidth, view: element.clientWidth });

  /** Moves the first scroller that has further to go. */
  function scroll() {
    for (const element of listenedScrollers()) {
      if (!dom.isConnected(element)) continue;
      const { side, offset, extent, view } = measure(element);
      if (!scrollers.has(element)) scrollers.set(element, { id: scrollers.size, extent, stuckAt: -1, lostText: false, begun: false, rewound: false });
      const scroller = scrollers.get(element);
      if (scroller.rewound) continue;
      if (!scroller.begun) {
        // A list may open in its middle, and a conversation loads its earlier part each time that its top is reached.
        if (offset > 0 && withinLimit() && scrollTo(element, side, 0)) {
          batches++;
          return true;
        }
        scroller.begun = true;
      }
      if (offset + view < extent - 1 && scroller.stuckAt !== extent) {
        if (extent - scroller.extent > view / 2) batches++;
        scroller.extent = extent;
        if (withinLimit() && scrollTo(element, side, offset + max(view * SCROLL_STEP, 1))) return true;
        scroller.stuckAt = extent;
      }
      // A grid that drops rows may drop columns too.
      const wider = side === "top" && scroller.lostText && element.scrollLeft + element.clientWidth < element.scrollWidth - 1;
      if (wider && withinLimit() && scrollTo(element, "left", element.scrollLeft + element.clientWidth * SCROLL_STEP, 0)) {
        scroller.stuckAt = -1;
        return true;
      }
      // Rows that come back at the start were content, not placeholders. restore.go relies on this.
      scroller.rewound = scroller.lostText;
      if (scroller.rewound && scrollTo(element, side, 0, 0)) return true;
    }
    return false;
  }

  /**
   * Clicks the last element again if that added text, or else the first one not yet clicked.
   * @param {boolean} grew
   */
  function click(grew) {
    let next = grew && lastAction === "click" && dom.isConnected(lastTarget) && dom.isDisplayed(lastTarget) ? lastTarget : undefined;
    let key = "";
    for (let i = 0; i < config.click.length && !next; i++) {
      let position = 0;
      dom.select(config.click[i], (element) => {
        // A page may build its buttons anew at each click, so they are known by place and label.
        const candidate = `${i} ${position++} ${dom.textContent(element)}`;
        if (next || clicked.has(candidate) || element.disabled || !dom.isDisplayed(element)) return;
        next = element;
        key = candidate;
      });
    }
    if (!next || !withinLimit()) return false;
    lastKey = key || lastKey;
    clicked.add(lastKey);
    clickedTexts.add(dom.text());
    start("click", next);
    const init = { bubbles: true, cancelable: true, composed: true, view: window, isPrimary: true, pointerType: "mouse" };
    dispatch(next, new PointerEvent("pointerdown", init));
    dispatch(next, new MouseEvent("mousedown", init));
    dispatch(next, new PointerEvent("pointerup", init));
    dispatch(next, new MouseEvent("mouseup", init));
    dispatch(next, new PointerEvent("click", init));
    return true;
  }

  /**
   * Deals with what the last click did.
   * @param {boolean} grew
   * @returns {boolean} whether it led to another page, from which the way back has been taken
   */
  function afterClick(grew) {
    const left = leftThePage();
    if (location.href !== address) routes.add(location.href);
    if (!left) for (const { parent, tokens } of takenByClick) flattener.keep(parent, tokens, "click");
    takenByClick.clear();
    addedByClick = new OwnWeakSet();
    if (left) {
      start("back");
      // Going back for real could leave the document, if the click replaced its history entry.
      const oldURL = location.href;
      history.replaceState(state, "", address);
      dispatch(window, new PopStateEvent("popstate", { state }));
      if (new URL(oldURL).hash !== location.hash) dispatch(window, new HashChangeEvent("hashchange", { oldURL, newURL: address }));
    } else if (grew && !dom.isConnected(lastTarget)) {
      clicked.delete(lastKey); // a "load more" button that was replaced by its like
    }
    return left;
  }

  /** Tells whether the last click replaced elements by content not seen before, as a "next" button does. */
  function turnedPage() {
    if (lastAction !== "click") return false;
    let replaced = false;
    for (const { tokens } of takenByClick) replaced ||= tokens[0][0] === "<";
    return replaced && !clickedTexts.has(dom.text());
  }

  /** @param {HTMLDetailsElement} section */
  function isEmpty(section) {
    const lengthOf = (element) => (element ? dom.textContent(element).trim().length : 0);
    return lengthOf(section) - lengthOf(section.querySelector("summary")) <= LONGEST_PLACEHOLDER;
  }

  /**
   * Sections are opened all at once. An accordion then closes all but one, so each that is empty gets a turn of its own.
   * @returns {Set<HTMLDetailsElement>} the closed sections to open next, which may load their content then
   */
  function foldedSections() {
    const found = new OwnSet();
    let closedAgain;
    dom.select("details:not([open])", (section) => {
      // React itself listens to every one.
      const props = dom.expando(section, "__reactProps$");
      const heard = props ? props.onToggle : toggles.has(section) || dom.attribute(section, "ontoggle");
      if (heard && !openings.has(section)) found.add(section);
      if (openings.get(section) === 1 && !closedAgain && isEmpty(section)) closedAgain = section;
    });
    if (found.size === 0 && closedAgain) found.add(closedAgain);
    return found;
  }

  /** Opens the folded sections, and tells whether there were any. */
  function unfold() {
    const sections = foldedSections();
    if (sections.size === 0 || sectionsLeft < 0 || !withinLimit()) return false;
    start("unfold");
    for (const section of sections) {
      if (isEmpty(section) && --sectionsLeft < 0) break;
      openings.set(section, (openings.get(section) ?? 0) + 1);
      if (section.name) section.name = ""; // or each would close the one before
      section.open = true;
    }
    return true;
  }

  /** Gives the first signs of a reader to the listeners that wait for them. */
  function arrive() {
    const sent = new OwnSet();
    for (const { target, type } of awaited) {
      if (!readerEvents.has(type)) dispatch(target, new Event(type));
      else if (!sent.has(type)) dispatch(document.body ?? document, new MouseEvent(type, { bubbles: true, clientX: 1, clientY: 1 }));
      sent.add(type);
    }
  }

  function withinLimit() {
    limited ||= batches >= config.scrollLimit || steps >= config.scrollLimit * STEPS_PER_BATCH;
    return !limited;
  }

  /**
   * @param {typeof lastAction} action
   * @param {Element} [target]
   */
  function start(action, target) {
    lastAction = action;
    lastTarget = target;
    steps++;
    clock.beforeAction();
  }

  return {
    /** Tells cheaply whether next could find anything to do. */
    possible() {
      if (config.scrollLimit === 0) return false;
      return awaited.size > 0 || config.click.length > 0 || observers.any() || listenedScrollers().size > 0 || foldedSections().size > 0;
    },

    /** @returns {string} the action taken, or "" if none is left */
    next() {
      if (!address) begin();
      const size = dom.text().length;
      const grew = lastAction !== "" && (size > sizeBefore || turnedPage());
      if (lastAction === "back") stranded ||= size !== sizeBefore;
      if (grew && (lastAction === "batch" || lastAction === "click")) batches++;
      if (lastAction === "click" && afterClick(grew)) return "back";
      sizeBefore = size;

      if (awaited.size > 0 && steps === 0) {
        start("");
        arrive();
        return "mouse";
      }
      if (unfold()) return "unfold";
      const unseen = observers.unseen();
      if (unseen && withinLimit()) {
        start(unseen.late ? "batch" : "reveal");
        unseen.reveal();
        return "reveal";
      }
      if (scroll()) return "scroll";
      if (click(grew)) return "click";
      lastAction = "";
      return "";
    },

    /** Tells whether a click has led to another route, so that the document is no longer the page's own content. */
    stranded: () => stranded || (lastAction === "click" && leftThePage()) || (lastAction === "back" && dom.text().length !== sizeBefore),
    address: () => (address && !config.live ? address : location.href),
    routes: () => [...routes],
    limited: () => limited || sectionsLeft < 0,
  };
}
