// Access to the document as the browser defines it, whatever the page has patched, and to every shadow root.

/* global apply, OwnSet, OwnWeakMap, getter, unbind, around, aroundAccessor, ownKeys */
/* exported createDOM */

/** @typedef {ReturnType<typeof createDOM>} DOM */

function createDOM() {
  const nodes = Node.prototype;
  const elements = Element.prototype;
  const openRoot = getter(elements, "shadowRoot");
  const hostOf = getter(ShadowRoot.prototype, "host");
  const body = getter(Document.prototype, "body");
  const viewportWidth = getter(window, "innerWidth");
  const viewportHeight = getter(window, "innerHeight");
  const selectInDocument = unbind(Document.prototype.querySelectorAll);
  const selectInRoot = unbind(DocumentFragment.prototype.querySelectorAll);
  const startsWith = unbind(String.prototype.startsWith);
  /** @type {WeakMap<Element, ShadowRoot>} */
  const rootsByHost = new OwnWeakMap();
  /** @type {Set<ShadowRoot>} */
  const roots = new OwnSet();
  /** @type {Set<(root: ShadowRoot) => void>} */
  const rootWatchers = new OwnSet();
  /** @type {Set<(target: EventTarget, type: string, capture: boolean) => void>} */
  const listenerWatchers = new OwnSet();

  const dom = {
    nodeType: getter(nodes, "nodeType"),
    firstChild: getter(nodes, "firstChild"),
    nextSibling: getter(nodes, "nextSibling"),
    parentNode: getter(nodes, "parentNode"),
    isConnected: getter(nodes, "isConnected"),
    textContent: getter(nodes, "textContent"),
    localName: getter(elements, "localName"),
    attribute: unbind(elements.getAttribute),
    rectangle: unbind(elements.getBoundingClientRect),
    style: getComputedStyle.bind(window),

    /** True if the page may have closed roots that were not made by attachShadow. Only the Go side can find those. */
    mayHideRoots: false,

    /** @type {(element: Element) => boolean} whether the element has a box */
    isDisplayed: ((rectangles) => (element) => rectangles(element).length > 0)(unbind(elements.getClientRects)),

    /** @type {(host: Element) => ShadowRoot | null} */
    shadowRoot: (host) => rootsByHost.get(host) ?? openRoot(host),

    /** @type {(node: Node) => Node} the node itself, or its host if it is a shadow root */
    unwrap: (node) => (dom.nodeType(node) === 11 && rootsByHost.get(node.host) === node ? hostOf(node) : node),

    /** @param {ShadowRoot} root */
    adopt(root) {
      if (roots.has(root)) return;
      rootsByHost.set(hostOf(root), root);
      roots.add(root);
      for (const watcher of rootWatchers) watcher(root);
    },

    /** Adopts the open roots that the parser made. */
    adoptDeclaredRoots() {
      dom.select("*", (element) => {
        const root = openRoot(element);
        if (root) dom.adopt(root);
      });
    },

    /** @param {(root: Document | ShadowRoot) => void} visit called for the document and each connected root */
    eachRoot(visit) {
      visit(document);
      for (const root of roots) {
        if (dom.isConnected(root)) visit(root);
      }
    },

    /**
     * @param {string} selector
     * @param {(element: Element) => void} visit called for each match, inside shadow roots too
     */
    select(selector, visit) {
      dom.eachRoot((root) => {
        const found = (root === document ? selectInDocument : selectInRoot)(root, selector);
        for (let i = 0; i < found.length; i++) visit(found[i]);
      });
    },

    /** The page's text, in no useful order, for noticing change. */
    text() {
      let text = "";
      dom.eachRoot((root) => {
        const top = root === document ? body(root) : root;
        for (let child = top && dom.firstChild(top); child; child = dom.nextSibling(child)) {
          const type = dom.nodeType(child);
          if (type === 3 || (type === 1 && dom.localName(child) !== "script" && dom.localName(child) !== "style")) text += dom.textContent(child);
        }
      });
      return text;
    },

    /** The window's size. A page may have taken the names innerWidth and innerHeight. */
    viewport: () => ({ width: viewportWidth(window), height: viewportHeight(window) }),

    /** @param {(root: ShadowRoot) => void} watcher */
    watchRoots: (watcher) => void rootWatchers.add(watcher),

    /** @param {(target: EventTarget, type: string, capture: boolean) => void} watcher told of each listener added */
    watchListeners: (watcher) => void listenerWatchers.add(watcher),

    /**
     * Reports assignments to on<type> properties to the listener watchers too.
     * @param {object} owner
     * @param {string[]} types
     */
    watchHandlers(owner, types) {
      for (const type of types) {
        aroundAccessor(owner, `on${type}`, "set", (original, self, args) => {
          if (args[0]) for (const watcher of listenerWatchers) watcher(self ?? window, type, false);
          return apply(original, self, args);
        });
      }
    },

    /**
     * React listens for every event, wanted or not, and keeps the handlers in a property of each node.
     * @param {EventTarget} target
     * @param {string} prefix
     * @returns {any} the value of the target's own property that starts with prefix
     */
    expando(target, prefix) {
      const keys = ownKeys(target);
      for (let i = 0; i < keys.length; i++) {
        if (typeof keys[i] === "string" && startsWith(keys[i], prefix)) return target[keys[i]];
      }
      return undefined;
    },
  };

  around(elements, "attachShadow", (original, host, args) => {
    const root = apply(original, host, args);
    dom.adopt(root);
    dom.mayHideRoots ||= root.clonable && root.mode === "closed";
    return root;
  });

  /** @type {Advice} */
  const parsesRoots = (original, self, args) => {
    dom.mayHideRoots = true;
    return apply(original, self, args);
  };
  around(elements, "setHTMLUnsafe", parsesRoots);
  around(ShadowRoot.prototype, "setHTMLUnsafe", parsesRoots);
  around(Document, "parseHTMLUnsafe", parsesRoots);
  around(Document.prototype, "write", parsesRoots);

  around(EventTarget.prototype, "addEventListener", (original, self, args) => {
    const options = args[2];
    const capture = options === true || Boolean(options?.capture);
    for (const watcher of listenerWatchers) watcher(self ?? window, args[0], capture);
    return apply(original, self, args);
  });

  return dom;
}
