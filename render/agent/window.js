// The part of the agent that only a window has: the document, and the state that must not reach the next page.

/* global apply, getPrototypeOf, setPrototypeOf, OwnPromise, OwnProxy, stringify, around, aroundAccessor, onFirstUse, getter, unbind, listen, guarded, holdMethods, installDisplay,
   installObservers, installMedia, createControls, createFlattener, installExplorer */
/* exported installWindow */

/** How long a document is given to fire its load event once the network is idle, in milliseconds. */
const LOAD_PATIENCE = 900;

/** A page that keeps less than this share of its text at its start and end has lost its content. */
const SHARE_KEPT = 0.6;
const LOADING_SIGNS = '[aria-busy="true"], [role="progressbar"]:not([aria-valuenow]), [class*="spinner" i], [class*="skeleton" i]';
const LOADING_WORDS = /loading|please wait|wird geladen|chargement|cargando|carregando|caricamento|laden|загрузка|読み込み中|加载中/i;
const LOADING_NOTICE = new RegExp(`^\\W*(${LOADING_WORDS.source})`, "i");

/** @typedef {{local: Record<string, string>, session: Record<string, string>}} WebStorage */

/**
 * A registered service worker would answer later navigations without asking the network. A page that asks is told that
 * there are none, and one that does not ask gets a stand-in that does nothing.
 */
function hideServiceWorkers() {
  if (!("serviceWorker" in navigator)) return;
  delete Navigator.prototype.serviceWorker;
  const answer = (value) => () => new OwnPromise((resolve) => resolve(value));
  const silent = { addEventListener() {}, removeEventListener() {} };
  const registration = { ...silent, installing: null, waiting: null, active: null, update: answer(), unregister: answer(true) };
  const container = {
    ...silent, controller: null, ready: answer(registration)(), startMessages() {},
    register: answer(registration), getRegistration: answer(), getRegistrations: answer([]),
  };
  const { get } = Reflect;
  setPrototypeOf(Navigator.prototype, new OwnProxy({}, {
    __proto__: null,
    get: (target, name, receiver) => (name === "serviceWorker" ? container : get(target, name, receiver)),
  }));
}

/**
 * @param {Config} config
 * @param {Work} work
 * @param {Clock} clock
 * @param {DOM} dom
 */
function installWindow(config, work, clock, dom) {
  const display = installDisplay(config, work, clock, dom);
  const observers = installObservers(config, work, clock, dom);
  const media = installMedia(config, work, dom);
  const controls = createControls(dom);
  const flattener = createFlattener(dom, controls);
  const explorer = installExplorer(config, clock, dom, display, observers, flattener);
  const documentElement = getter(Document.prototype, "documentElement");
  const readyState = getter(Document.prototype, "readyState");
  const baseURI = getter(Node.prototype, "baseURI");
  const matches = unbind(RegExp.prototype.exec);
  const replaceState = unbind(History.prototype.replaceState);
  const originOf = getter(window, "origin");
  const checkVisibility = unbind(Element.prototype.checkVisibility);
  const stopLoading = stop.bind(window);
  const { keys } = Object;
  const storages = { local: getter(window, "localStorage"), session: getter(window, "sessionStorage") };
  let usedStorage = false;
  let wroteCookies = false;
  let mayAwaitLoad = true;
  let refreshing = false;
  let staying = false;
  /** @type {{text: string, tokens: string[]} | undefined} the page before repeating timers were run on a guess */
  let beforeGuess;

  hideServiceWorkers();
  around(window, "print", () => {});
  // The tab's history holds the pages that it showed before, and this one must not go back to them.
  const travel = (distance) => (original, self, args) => {
    const by = distance ?? args[0] | 0;
    if (by >= 0 || config.live || navigation.entries()[navigation.currentEntry?.index + by]?.sameDocument) apply(original, self, args);
  };
  around(History.prototype, "back", travel(-1));
  around(History.prototype, "go", travel());
  onFirstUse(window, "localStorage", () => (usedStorage = true));
  onFirstUse(window, "sessionStorage", () => (usedStorage = true));
  onFirstUse(window, "cookieStore", () => {
    wroteCookies = true;
    holdMethods(work, "cookie store", CookieStore.prototype);
  });
  aroundAccessor(Document.prototype, "cookie", "set", (original, self, args) => {
    wroteCookies = true;
    return apply(original, self, args);
  });

  around(HTMLCanvasElement.prototype, "toBlob", (original, canvas, args) => {
    const callback = args[0];
    args[0] = (blob) => {
      release();
      callback(blob);
    };
    apply(original, canvas, args);
    const release = work.hold("canvas");
  });
  // Chrome puts off a question to the visitor until the tab is shown. The answer would be no.
  onFirstUse(Navigator.prototype, "geolocation", () => {
    const denied = { code: 1, PERMISSION_DENIED: 1, POSITION_UNAVAILABLE: 2, TIMEOUT: 3, message: "User denied Geolocation" };
    const deny = (original, self, args) => clock.after("geolocation", 0, () => args[1] && guarded(args[1], undefined, [denied]));
    around(Geolocation.prototype, "getCurrentPosition", deny);
    around(Geolocation.prototype, "watchPosition", deny);
  });
  onFirstUse(Document.prototype, "fonts", (fonts) => holdMethods(work, "font", getPrototypeOf(fonts), ["load"]));

  // Once the page has been captured, its parting handlers must not write to storage that was just cleared.
  const stopIfLeft = (event) => work.left && event.stopImmediatePropagation();
  dom.watchListeners((target, type) => {
    if (type === "pagehide" || type === "unload" || type === "beforeunload") listen(window, type, stopIfLeft, true);
  });

  /** Follows a near meta refresh on the agent's clock. Chrome would wait for it on real time. */
  function followRefresh() {
    if (refreshing) return;
    dom.select('meta[http-equiv="refresh" i]', (meta) => {
      const found = matches(/^\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)/i, dom.attribute(meta, "content") ?? "");
      const target = found && URL.parse(found[2], baseURI(document));
      if (refreshing || !target || target.href === location.href || (target.protocol !== "http:" && target.protocol !== "https:")) return;
      refreshing = true;
      clock.after("meta refresh", found[1] * 1000, () => location.replace(target));
    });
  }

  /**
   * @param {(storage: Storage, area: "local" | "session") => void} use
   */
  function eachStorage(use) {
    try {
      use(storages.local(window), "local");
      use(storages.session(window), "session");
    } catch {
      // A document with an opaque origin has no storage.
    }
  }

  /** @returns {WebStorage} */
  function readStorage() {
    const read = { local: { __proto__: null }, session: { __proto__: null } };
    eachStorage((storage, area) => {
      const names = keys(storage);
      for (let i = 0; i < names.length; i++) read[area][names[i]] = storage.getItem(names[i]);
    });
    return read;
  }

  /** @param {WebStorage | undefined} saved */
  function writeStorage(saved) {
    eachStorage((storage, area) => {
      storage.clear();
      const items = saved?.[area] ?? {};
      const names = keys(items);
      for (let i = 0; i < names.length; i++) storage.setItem(names[i], items[names[i]]);
    });
  }

  /** Keeps the page from loading another document by itself. */
  function stay() {
    if (staying) return;
    staying = true;
    listen(navigation, "navigate", (event) => config.live || event.destination.sameDocument || event.preventDefault());
  }

  // Timers that are run far ahead may bring late content, or be an idle limit that takes the content away.
  clock.beforeGuess = () => {
    const root = documentElement(document);
    if (root && !hasLostItsText()) beforeGuess = { text: dom.text(), tokens: flattener.flatten(root) };
  };

  // If the timers have left the text alone, what replaces it next is the answer to a poll, as when a job is done.
  clock.forgetGuess = () => {
    if (!beforeGuess || hasLostItsText()) return false;
    beforeGuess = undefined;
    return true;
  };

  /** Tells whether much of the text has been replaced since the guess began, and not by more. */
  function hasLostItsText() {
    if (!beforeGuess || config.live) return false;
    const old = beforeGuess.text;
    const text = dom.text();
    let start = 0;
    let end = 0;
    while (start < text.length && text[start] === old[start]) start++;
    while (end < text.length - start && text[text.length - 1 - end] === old[old.length - 1 - end]) end++;
    return text.length <= old.length && start + end < old.length * SHARE_KEPT;
  }

  /**
   * Tells whether the page shows nothing, or says that it is still loading.
   * @param {string} whole the page's text
   * @param {boolean} [inView] whether to ignore what lies below the window, which may only be waiting to be scrolled to
   */
  function looksUnfinished(whole, inView) {
    // Opacity does not count, since a spinner may be about to fade in.
    const isShown = (element) =>
      checkVisibility(element, { visibilityProperty: true }) && (!inView || dom.rectangle(element).top < dom.viewport().height);
    let found = whole === "";
    dom.select(LOADING_SIGNS, (element) => (found ||= isShown(element)));
    if (found || !matches(LOADING_WORDS, whole)) return found;
    dom.select("body, body :not(script, style, template), :host *", (element) => {
      for (let child = dom.firstChild(element); child && !found; child = dom.nextSibling(child)) {
        const text = dom.nodeType(child) === 3 ? dom.textContent(child) : "";
        found = text.length < 80 && matches(LOADING_NOTICE, text) !== null && isShown(element);
      }
    });
    return found;
  }

  /** Stops the page's timers, requests and parting handlers. */
  function halt() {
    work.left = true;
    window.onpagehide = window.onunload = window.onbeforeunload = null;
    stopLoading();
  }

  return {
    media,

    /** @param {StepRequest} request */
    hear(request) {
      mayAwaitLoad ||= request.progress;
      if (request.stay) stay();
      if (request.images) media.learn(request.images);
    },

    /**
     * Looks for what the page is waiting for and no wrapper has seen.
     * @param {boolean} idle whether no request holds the page
     */
    follow(idle) {
      if (idle && mayAwaitLoad && window === top && readyState(document) !== "complete") {
        mayAwaitLoad = false;
        listen(window, "load", work.hold("load event", LOAD_PATIENCE), { once: true });
      }
      display.findHandlers();
      display.followAnimations();
      observers.followSizes();
      followRefresh();
    },

    /** Tells whether the page is waiting for audio or video, which Chrome may not load while the tab is minimised. */
    needsDisplay: () => display.frameless() && media.loading(readyState(document) !== "complete"),
    looksUnfinished,
    explorable: explorer.possible,
    mayHideRoots: () => dom.mayHideRoots,

    /** The commands that the Go side may call, beside those of every realm. */
    commands: {
      ...controls.commands,
      halt,
      explore: explorer.next,
      adoptRoot: dom.adopt,
      numberFrame: flattener.numberFrame,
      readStorage,
      writeStorage,

      /** @param {string} selector */
      has(selector) {
        let found = false;
        dom.adoptDeclaredRoots();
        dom.select(selector, () => (found = true));
        return found;
      },

      /** @param {string} realm see flatten */
      capture(realm) {
        const root = documentElement(document);
        const tokens = !realm && hasLostItsText() ? beforeGuess.tokens : root && flattener.flatten(root, undefined, realm);
        return {
          url: explorer.address(),
          base: baseURI(document),
          tokens: tokens ? stringify(tokens) : "[]",
          routes: explorer.routes(),
          limited: explorer.limited(),
          stranded: explorer.stranded(),
        };
      },

      /** Moves the document to a URL of its own, so that any navigation from it loads a new one. */
      disown: () => replaceState(history, null, "", `${location.origin}/${config.name}`),

      /** Lets a person use the page: all timers run, and Chrome does the observing. */
      release() {
        config.live = true;
        clock.open(Infinity);
        observers.release();
      },

      /**
       * Stops the page and undoes what it stored.
       * @param {string} origin whose storage saved is. The document may have changed since the Go side looked.
       * @param {WebStorage | null} saved what the storage goes back to
       * @param {boolean} shared whether the page had other documents, which may have used storage
       */
      leave(origin, saved, shared) {
        halt();
        if (origin !== originOf(window)) throw new RangeError("the document has changed");
        usedStorage ||= shared;
        const storage = usedStorage && saved ? readStorage() : null;
        if (usedStorage) writeStorage(saved);
        if (window === top) window.name = "";
        return { storage, wroteCookies };
      },
    },
  };
}
