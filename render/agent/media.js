// Chrome is told to load no images. Where the page would notice one, by a listener or by asking for its size, the Go
// side fetches the first bytes, and this file gives the page the outcome. Audio and video that the page listens to
// hold it until their metadata has arrived.

/* global apply, OwnMap, OwnSet, OwnPromise, around, aroundAccessor, getter, listen, dispatch, holdUntilEvent */
/* exported installMedia */

/**
 * @typedef {{width: number, height: number}} ImageSize both are 0 if the image is missing or broken
 * @typedef {{listeners: number, asked: boolean, announced: string, decoding: Set<Function>}} Interest
 */

/**
 * @param {Config} config
 * @param {Work} work
 * @param {DOM} dom
 */
function installMedia(config, work, dom) {
  const Image = HTMLImageElement;
  const source = getter(Image.prototype, "src");
  /** @type {Map<HTMLImageElement, Interest>} */
  const images = new OwnMap();
  /** @type {Map<string, ImageSize>} */
  const sizes = new OwnMap();
  /** @type {Map<HTMLMediaElement, string>} each player listened to, and the source that was waited for */
  const players = new OwnMap();
  const playerEvents = ["loadedmetadata", "loadeddata", "canplay", "canplaythrough"];
  const playersWithHandlers = `:is(audio, video):is([on${playerEvents.join("], [on")}])`;
  const isPlayerEvent = new OwnSet(playerEvents);
  /** @type {Map<HTMLLinkElement, boolean>} each link listened to, and whether it has yet to be looked at */
  const links = new OwnMap();
  /** @type {Set<EventTarget>} ancestors that listen for their descendants' load events */
  const delegates = new OwnSet();

  /** @param {Element} image an img, an SVG image or a link that preloads one */
  function urlOf(image) {
    if (image instanceof Image && source(image)) return source(image);
    const picture = dom.parentNode(image);
    const offer = picture?.localName === "picture" && !dom.attribute(image, "srcset") ? picture.firstElementChild : image;
    const written = dom.attribute(image, "href") ?? dom.attribute(image, "xlink:href") ?? /\S*[^\s,]/.exec(dom.attribute(offer, "srcset") ?? "")?.[0];
    return (written && URL.parse(written, document.baseURI)?.href) || "";
  }

  /** @param {HTMLImageElement} image */
  function interestIn(image) {
    if (!images.has(image)) {
      images.set(image, { listeners: 0, asked: false, announced: "", decoding: new OwnSet() });
      listen(image, "error", noteRefusal);
    }
    return images.get(image);
  }

  /** @param {Event} event Chrome's own error, for an image that it would never load, needs no second one. */
  function noteRefusal({ target, isTrusted }) {
    if (!isTrusted || !(target instanceof Image)) return;
    sizes.set((interestIn(target).announced = urlOf(target)), { width: 0, height: 0 });
  }

  /**
   * @param {HTMLImageElement} image
   * @param {Interest} interest
   */
  function isNoticed(image, interest) {
    const props = dom.expando(image, "__reactProps$");
    // React itself adds a load and an error listener to every image.
    return interest.asked || !props || interest.listeners > 2 || Boolean(props.onLoad || props.onError);
  }

  /** @param {HTMLImageElement} image */
  function knownSize(image) {
    const interest = interestIn(image);
    interest.asked = true;
    return interest.announced === urlOf(image) ? sizes.get(interest.announced) : undefined;
  }

  dom.watchListeners((target, type, capture) => {
    if (isPlayerEvent.has(type) && target instanceof HTMLMediaElement && !players.has(target)) players.set(target, "");
    if (type === "load" && target instanceof HTMLLinkElement && !links.has(target)) {
      links.set(target, true);
      listen(target, "load", () => links.set(target, false));
      listen(target, "error", () => links.set(target, false));
    }
    if (!config.skipImages || (type !== "load" && type !== "error")) return;
    if (target instanceof Image || target.localName === "image") interestIn(target).listeners++;
    else if (capture && type === "load" && target !== window) delegates.add(target);
  });
  dom.watchHandlers(HTMLElement.prototype, ["load", "error", ...playerEvents]);

  if (config.skipImages) {
    listen(window, "error", noteRefusal, true);
    aroundAccessor(Image.prototype, "currentSrc", "get", (original, image) => urlOf(image));
    aroundAccessor(Image.prototype, "complete", "get", (original, image) => !urlOf(image) || Boolean(knownSize(image)));
    aroundAccessor(Image.prototype, "naturalWidth", "get", (original, image) => knownSize(image)?.width ?? 0);
    aroundAccessor(Image.prototype, "naturalHeight", "get", (original, image) => knownSize(image)?.height ?? 0);
    for (const side of ["width", "height"]) {
      aroundAccessor(Image.prototype, side, "get", (original, image, args) => {
        const size = dom.attribute(image, side) === null && images.has(image) && sizes.get(images.get(image).announced);
        return size ? size[side] : apply(original, image, args);
      });
    }
    around(Image.prototype, "decode", (original, image) => new OwnPromise((resolve, reject) => {
      const settle = (size) => (size.width > 0 ? resolve() : reject(new DOMException("The image cannot be decoded.", "EncodingError")));
      const size = knownSize(image);
      if (size) settle(size);
      else interestIn(image).decoding.add(settle);
    }));
  } else {
    around(Image.prototype, "decode", (original, image, args) => work.holdFor("image decoding", apply(original, image, args)));
  }

  /** @param {HTMLMediaElement} player */
  const isLoading = (player) => player.networkState === player.NETWORK_LOADING && player.readyState < player.HAVE_CURRENT_DATA;

  return {
    /** @param {boolean} all whether to count the players that the page does not listen to */
    loading(all) {
      let found = false;
      players.forEach((waited, player) => (found ||= isLoading(player)));
      if (all) dom.select("audio, video", (player) => (found ||= isLoading(player)));
      return found;
    },

    /** @param {{url: string, size: ImageSize}[]} probed */
    learn(probed) {
      for (let i = 0; i < probed.length; i++) sizes.set(probed[i].url, probed[i].size);
    },

    /**
     * Fires the events of the images whose outcome is known.
     * @returns {string[]} the URLs of those whose outcome is not
     */
    follow() {
      dom.select(playersWithHandlers, (player) => players.has(player) || players.set(player, ""));
      players.forEach((waited, player) => {
        if (waited === player.currentSrc || !isLoading(player)) return;
        players.set(player, player.currentSrc);
        holdUntilEvent(work, "media", player, ["canplay", "error", "emptied"]);
      });
      links.forEach((pending, link) => {
        if (!pending || !dom.isConnected(link)) return;
        links.set(link, false);
        // The Go side does not wait for a prefetch, and Chrome does not preload images.
        if (link.rel === "prefetch") holdUntilEvent(work, "prefetch", link, ["load", "error"]);
        else if (link.as === "image" && config.skipImages) interestIn(link).asked = true;
      });
      if (!config.skipImages) return [];

      let delegated = false;
      for (const target of delegates) delegated ||= !dom.expando(target, "_reactListening");
      dom.select(delegated ? "img" : "img[onload], img[onerror]", (image) => (interestIn(image).asked = true));
      const unknown = new OwnSet();
      images.forEach((interest, image) => {
        const url = urlOf(image);
        if (!url || url === interest.announced || !isNoticed(image, interest)) return;
        const size = sizes.get(url);
        if (!size) return void unknown.add(url);
        interest.announced = url;
        work.stirred++;
        dispatch(image, new Event(size.width > 0 ? "load" : "error"));
        for (const settle of interest.decoding) settle(size);
        interest.decoding.clear();
      });
      return [...unknown];
    },
  };
}
