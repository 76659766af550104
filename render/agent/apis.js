// These wrappers tell Work about the asynchronous APIs that windows and workers share.

/* global apply, ownKeys, getPrototypeOf, getOwnPropertyDescriptor, OwnPromise, OwnWeakSet, around, aroundConstructor, onFirstUse, then, listen,
   postTask, unbind, getter */
/* exported installAPIs, holdMethods, holdUntilEvent */

/**
 * Makes the promises of the named methods, or of all methods, hold the realm.
 * @param {Work} work
 * @param {string} label
 * @param {any} owner
 * @param {string[]} [names]
 */
function holdMethods(work, label, owner, names = owner ? ownKeys(owner) : []) {
  for (let i = 0; i < names.length; i++) {
    const name = names[i];
    if (!owner || typeof name !== "string" || name === "constructor" || !getOwnPropertyDescriptor(owner, name)?.value) continue;
    around(owner, name, (original, self, args) => work.holdFor(label, apply(original, self, args)));
  }
}

/**
 * Holds the realm until target fires one of the events.
 * @template {EventTarget} T
 * @param {Work} work
 * @param {string} label
 * @param {T} target
 * @param {string[]} events
 * @returns {T}
 */
function holdUntilEvent(work, label, target, events) {
  const release = work.hold(label);
  for (let i = 0; i < events.length; i++) listen(target, events[i], release, { once: true });
  return target;
}

/**
 * @param {Work} work
 * @returns {{workers: number, messages: number, storedData: boolean, openedBucket: boolean}} the dedicated workers started; the messages sent
 *   between them and the page, less those received; and whether the page reached for storage that outlives it and that script cannot clear at once
 */
function installAPIs(work) {
  const usage = { workers: 0, messages: 0, storedData: false, openedBucket: false };
  const inWindow = typeof document === "object";
  const globals = inWindow ? globalThis : WorkerGlobalScope.prototype;
  const navigators = getPrototypeOf(navigator);

  installFetch(work, globals);
  around(XMLHttpRequest.prototype, "open", (original, self, args) => {
    apply(original, self, args);
    work.requesting(`${args[1]}`);
  });
  around(XMLHttpRequest.prototype, "send", (original, self, args) => {
    work.begun++;
    work.requesting("", args[0]);
    return apply(original, self, args);
  });
  around(WebSocket.prototype, "send", (original, socket, args) => {
    apply(original, socket, args);
    work.begun++;
    work.requesting(socket.url, args[0]);
  });
  around(MessagePort.prototype, "postMessage", (original, self, args) => {
    work.stirred++;
    return apply(original, self, args);
  });
  around(BroadcastChannel.prototype, "postMessage", (original, self, args) => {
    // The message travels through the browser process, and nothing tells the sender that it has arrived.
    work.hold("broadcast", 50);
    return apply(original, self, args);
  });
  // A wrapper around a window's postMessage would change the message's source, so these are counted as they arrive.
  listen(globalThis, "message", () => work.stirred++, true);

  /** @type {Advice} */
  const sending = (original, self, args) => {
    apply(original, self, args);
    usage.messages++;
    work.stirred++;
    work.requesting("", args[0]);
  };
  const receiving = () => {
    usage.messages--;
    work.stirred++;
  };
  if (inWindow) around(Worker.prototype, "postMessage", sending);
  else around(globalThis, "postMessage", sending);
  if (!inWindow) listen(globalThis, "message", receiving, true);

  // The Go side steps each of a page's dedicated workers. Nested and shared ones are taken to be busy until they answer.
  const gone = new OwnWeakSet();
  const discount = (worker) => {
    if (inWindow && !gone.has(worker)) usage.workers--;
    gone.add(worker);
  };
  around(globalThis.Worker?.prototype, "terminate", (original, worker, args) => {
    discount(worker);
    return apply(original, worker, args);
  });
  /** @param {EventTarget} channel */
  function opened(channel) {
    work.begun++;
    listen(channel, "message", (event) => work.left && event.stopImmediatePropagation());
  }
  aroundConstructor("WebSocket", opened);
  aroundConstructor("Worker", (worker) => {
    opened(worker);
    if (!inWindow) return void holdUntilEvent(work, "nested worker", worker, ["message", "error"]);
    usage.workers++;
    listen(worker, "message", receiving);
    // A worker whose script fails to load never appears. Its error is a plain Event, not an ErrorEvent.
    listen(worker, "error", (event) => void ("lineno" in event || discount(worker)));
  });
  aroundConstructor("SharedWorker", (worker) => {
    const release = work.hold("shared worker");
    listen(worker.port, "message", release);
    listen(worker, "error", release);
  });

  holdMethods(work, "blob", Blob.prototype, ["text", "arrayBuffer", "bytes"]);
  around(Blob.prototype, "stream", (original, blob, args) => {
    // The stream is filled by the browser process. Once a second reading has ended, the first has had its turn.
    const stream = apply(original, blob, args);
    blob.arrayBuffer();
    return stream;
  });
  holdMethods(work, "audio", globalThis.OfflineAudioContext?.prototype, ["startRendering"]);
  holdMethods(work, "audio", globalThis.BaseAudioContext?.prototype, ["decodeAudioData"]);
  holdMethods(work, "image decoding", globals, ["createImageBitmap"]);
  holdMethods(work, "WebAssembly", globalThis.WebAssembly, ["compile", "instantiate", "compileStreaming", "instantiateStreaming"]);
  holdMethods(work, "canvas", OffscreenCanvas.prototype, ["convertToBlob"]);
  holdMethods(work, "font", FontFace.prototype, ["load"]);
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer", "readAsBinaryString"]) {
    around(FileReader.prototype, name, (original, reader, args) => {
      apply(original, reader, args);
      holdUntilEvent(work, "file reading", reader, ["loadend"]);
    });
  }

  onFirstUse(globals, "crypto", () => holdMethods(work, "crypto", globalThis.SubtleCrypto?.prototype));
  onFirstUse(globals, "indexedDB", () => {
    usage.storedData = true;
    /** @type {(events: string[]) => Advice} */
    const until = (events) => (original, self, args) => holdUntilEvent(work, "IndexedDB", apply(original, self, args), events);
    around(IDBFactory.prototype, "open", until(["success", "error", "blocked"]));
    around(IDBFactory.prototype, "deleteDatabase", until(["success", "error", "blocked"]));
    around(IDBDatabase.prototype, "transaction", until(["complete", "abort"]));
    holdMethods(work, "IndexedDB", IDBFactory.prototype, ["databases"]);
  });
  onFirstUse(globals, "caches", () => {
    usage.storedData = true;
    holdMethods(work, "cache storage", CacheStorage.prototype);
    holdMethods(work, "cache storage", Cache.prototype);
  });
  onFirstUse(navigators, "storage", () => {
    usage.storedData = true;
    holdMethods(work, "file system", StorageManager.prototype);
    holdMethods(work, "file system", FileSystemDirectoryHandle.prototype);
    for (const name of ["keys", "values", "entries"]) {
      around(FileSystemDirectoryHandle.prototype, name, (original, self, args) => {
        const iterator = apply(original, self, args);
        around(iterator, "next", (next, it, rest) => work.holdFor("file system", apply(next, it, rest)));
        return iterator;
      });
    }
    holdMethods(work, "file system", FileSystemFileHandle.prototype);
    holdMethods(work, "file system", FileSystemWritableFileStream.prototype);
    holdMethods(work, "file system", WritableStream.prototype, ["close"]);
  });
  onFirstUse(navigators, "storageBuckets", (buckets) => {
    around(getPrototypeOf(buckets), "open", (original, self, args) => {
      usage.openedBucket = true;
      return apply(original, self, args);
    });
    holdMethods(work, "storage buckets", getPrototypeOf(buckets));
  });
  onFirstUse(navigators, "locks", () => {
    // The request's promise lasts as long as the lock is held, which may be for good. Only the wait for it counts.
    around(LockManager.prototype, "request", (original, self, args) => {
      const release = work.hold("lock");
      const granted = args[args.length - 1];
      args[args.length - 1] = (lock) => {
        release();
        return granted(lock);
      };
      const result = apply(original, self, args);
      then(result, release, release);
      return result;
    });
    holdMethods(work, "lock", LockManager.prototype, ["query"]);
  });
  for (const name of ["permissions", "userAgentData", "mediaDevices", "mediaCapabilities", "gpu", "keyboard", "clipboard"]) {
    onFirstUse(navigators, name, (api) => holdMethods(work, `navigator.${name}`, api && getPrototypeOf(api)));
  }
  holdMethods(work, "battery", navigators, ["getBattery"]);

  return usage;
}

/**
 * @param {Work} work
 * @param {object} globals
 */
function installFetch(work, globals) {
  const responses = Response.prototype;
  const bodyUsed = getter(responses, "bodyUsed");
  const clone = unbind(responses.clone);
  const readAll = unbind(responses.arrayBuffer);
  /** The Go side follows these responses' bodies, and knows when to stop waiting for one that never ends. */
  const fromNetwork = new OwnWeakSet();

  /**
   * Chrome reports a request as finished only when its body has been read, so one that the page ignores is read here.
   * @param {Response} response
   */
  async function finish(response) {
    try {
      if (!bodyUsed(response)) await readAll(clone(response));
    } catch {
      // The page has locked the body, or the request was aborted. Either way it ends without help.
    }
  }

  around(globals, "fetch", (original, self, args) => {
    work.begun++;
    // The first argument is a string, a URL or a Request.
    work.requesting(args[0]?.url ?? `${args[0]}`, args[1]?.body ?? args[0]?.method === "POST");
    return new OwnPromise((resolve, reject) => then(apply(original, self, args), (response) => {
      fromNetwork.add(response);
      postTask(() => finish(response), { priority: "background" });
      if (!work.left) resolve(response);
    }, (error) => work.left || reject(error)));
  });
  around(responses, "clone", (original, response, args) => {
    const copy = apply(original, response, args);
    if (fromNetwork.has(response)) fromNetwork.add(copy);
    return copy;
  });
  for (const name of ["text", "json", "arrayBuffer", "bytes", "formData", "blob"]) {
    around(responses, name, (original, response, args) => {
      const body = apply(original, response, args);
      // A blob is assembled in the browser process, after the request has finished.
      return fromNetwork.has(response) && name !== "blob" ? body : work.holdFor("response body", body);
    });
  }
}
