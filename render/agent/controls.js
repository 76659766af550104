// Finding and working the controls of a page, for a login. The Go side sends the real mouse and key events.

/* global OwnSet, dispatch */
/* exported createControls */

/** @typedef {{kind: "css" | "xpath" | "label" | "text", query: string}} SelectorPart */

/** @param {DOM} dom */
function createControls(dom) {
  /** @type {Element[]} the elements that the Go side knows, by number */
  const known = [];
  const editable = "input, textarea, select, [contenteditable]";
  const labelled = `${editable}, button, a, [role], [aria-label]`;

  /** @param {string | null | undefined} text */
  const fold = (text) => (text ?? "").replace(/\s+/g, " ").trim().toLowerCase();

  /** @param {Element} element */
  function isVisible(element) {
    const { width, height, right, bottom } = dom.rectangle(element);
    const onPage = right + window.scrollX > 0 && (bottom + window.scrollY > 0 || dom.style(element).position === "static");
    return width > 1 && height > 1 && onPage && dom.style(element).visibility === "visible" && !isFoldedAway(element);
  }

  /**
   * Tells whether a box of no size clips the element, as one does that will slide open.
   * @param {Element} element
   */
  function isFoldedAway(element) {
    for (let inner = element; ;) {
      const { position } = dom.style(inner);
      const outer = dom.unwrap(inner.assignedSlot ?? dom.parentNode(inner) ?? document);
      // The body's overflow is the window's.
      if (position === "fixed" || position === "absolute" || dom.nodeType(outer) !== 1 || dom.localName(outer) === "body") return false;
      const { width, height } = dom.rectangle(outer);
      const { overflowX, overflowY } = dom.style(outer);
      if (dom.isDisplayed(outer) && ((height < 1 && overflowY !== "visible") || (width < 1 && overflowX !== "visible"))) return true;
      inner = outer;
    }
  }

  /**
   * @param {Node} top
   * @returns {Node[]} top, and the shadow roots below it
   */
  function rootsBelow(top) {
    const roots = [top];
    for (let i = 0; i < roots.length; i++) {
      for (const element of [roots[i], ...roots[i].querySelectorAll("*")]) {
        const root = element instanceof Element && dom.shadowRoot(element);
        if (root) roots.push(root);
      }
    }
    return roots;
  }

  /**
   * @param {Node} top
   * @param {string} selector
   */
  const selectDeep = (top, selector) => rootsBelow(top).flatMap((root) => [...root.querySelectorAll(selector)]);

  /**
   * @param {Node} node
   * @returns {string} the text that is displayed in node, with slots filled
   */
  function shownText(node) {
    if (node instanceof Text) return node.data;
    if (!(node instanceof Element)) return "";
    if (node instanceof HTMLInputElement) return ["submit", "button"].includes(node.type) ? node.value : "";
    const { display } = dom.style(node);
    if (display === "none") return "";
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    const text = (assigned.length > 0 ? assigned : [...(dom.shadowRoot(node) ?? node).childNodes]).map(shownText).join("");
    return display === "inline" || display === "contents" ? text : ` ${text} `;
  }

  /** @param {Element} element */
  function labelsOf(element) {
    const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    return [
      ...["aria-label", "placeholder", "title", "alt"].map((name) => element.getAttribute(name)),
      ids.map((id) => element.getRootNode().getElementById(id)?.textContent).join(" "),
      ...[...(element.labels ?? [])].map(shownText),
      element.matches(`${editable}, [role=main], [role=form], [role=dialog]`) && !(element instanceof HTMLInputElement) ? "" : shownText(element),
    ];
  }

  /**
   * @param {Element[]} elements
   * @param {(element: Element) => (string | null)[]} textsOf
   * @param {string} query
   * @returns {Element[]} those with the whole text or, if there are none, with a part
   */
  function byText(elements, textsOf, query) {
    const wanted = fold(query);
    const found = elements.map((element) => ({ element, texts: textsOf(element).map(fold) })).filter(({ texts }) => texts.some((text) => text.includes(wanted)));
    const whole = found.filter(({ texts }) => texts.some((text) => text.replace(/\s*[:*]+$/, "") === wanted));
    return (whole.length > 0 ? whole : found).map(({ element }) => element);
  }

  /**
   * @param {Node} top
   * @param {SelectorPart} part
   * @returns {Element[]}
   */
  function match(top, { kind, query }) {
    if (kind === "css") return selectDeep(top, query);
    if (kind === "label") return byText(selectDeep(top, labelled).filter(isVisible), labelsOf, query);
    if (kind === "text") {
      const found = byText(selectDeep(top, "body, body *, :host *").filter(isVisible), (element) => [shownText(element)], query);
      const holds = (outer, inner) => outer !== inner && rootsBelow(outer).some((root) => root.contains(inner));
      return found.filter((outer) => !found.some((inner) => holds(outer, inner)));
    }
    // XPath cannot start from a shadow root, but from a node inside one it takes the root for the document.
    const found = new OwnSet();
    for (const root of rootsBelow(top)) {
      const context = root instanceof ShadowRoot ? root.firstElementChild : root;
      const result = context && document.evaluate(query, context, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      for (let i = 0; i < result?.snapshotLength; i++) found.add(result.snapshotItem(i));
    }
    return [...found].filter((node) => node instanceof Element);
  }

  /**
   * @param {number} number
   * @returns {HTMLElement} the element, or the field that it wraps or labels
   */
  function field(number) {
    const element = known[number];
    return element.matches(editable) ? element : element.control ?? selectDeep(element, editable)[0] ?? element;
  }

  /** @param {Element} element */
  function register(element) {
    if (!known.includes(element)) known.push(element);
    return known.indexOf(element);
  }

  return {
    isVisible,
    register,

    commands: {
      /**
       * @param {SelectorPart[]} parts
       * @param {boolean} hiddenToo
       * @returns {number} the number of the first match, or -1
       */
      find(parts, hiddenToo) {
        let found = [document];
        for (const part of parts) found = found.flatMap((top) => match(top, part));
        const element = found.find(isVisible) ?? (hiddenToo ? found[0] : undefined);
        return element ? register(element) : -1;
      },

      /** @param {number} number */
      element: (number) => known[number],

      /** @param {string} text */
      shows: (text) => fold(document.body && shownText(document.body)).includes(fold(text)),

      /** @param {number} number */
      describe(number) {
        const element = field(number);
        return {
          password: element.type === "password",
          list: element instanceof HTMLSelectElement,
          disabled: known[number].matches(":disabled, [aria-disabled=true]"),
        };
      },

      /**
       * Scrolls to an element.
       * @param {number} number
       * @returns {boolean} whether a click on its middle would reach it
       */
      reach(number) {
        const element = known[number];
        element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
        const { left, top, width, height } = dom.rectangle(element);
        return element.contains(element.getRootNode().elementFromPoint(left + width / 2, top + height / 2));
      },

      /** @param {number} number */
      click: (number) => known[number].click(),

      /**
       * Focuses a field, and selects what it holds or else moves to its end.
       * @param {number} number
       * @param {boolean} append
       * @returns {{focused: boolean, filled: boolean}}
       */
      focus(number, append) {
        const element = field(number);
        element.focus();
        if (append) getSelection().modify("move", "forward", "documentboundary");
        else if (element.select) element.select();
        else if (element.isContentEditable) getSelection().selectAllChildren(element);
        return { focused: element.getRootNode().activeElement === element, filled: Boolean(element.value ?? element.textContent) };
      },

      /** @param {number} number */
      hasFocus: (number) => field(number).getRootNode().activeElement === field(number),

      /**
       * Sets a list, a box or a hidden field, as the browser would for a person.
       * @param {number} number
       * @param {string} value
       * @returns {boolean} whether the field can take that value
       */
      choose(number, value) {
        const element = field(number);
        if (element instanceof HTMLSelectElement) {
          const options = [...element.options];
          const option = options.find((each) => each.value === value) ?? options.find((each) => fold(each.label) === fold(value));
          if (!option) return false;
          option.selected = true;
        } else if (element.type === "checkbox" || element.type === "radio") {
          if (element.checked === ["", "0", "false", "off"].includes(value)) element.click();
          return true;
        } else {
          element.value = value;
        }
        dispatch(element, new Event("input", { bubbles: true, composed: true }));
        dispatch(element, new Event("change", { bubbles: true }));
        return true;
      },

      /**
       * @param {number} number
       * @returns {boolean} whether there is a form
       */
      submit(number) {
        let node = known[number].form ?? known[number];
        while (node && !(node instanceof HTMLFormElement)) node = node.parentNode ?? node.host;
        if (node) HTMLFormElement.prototype.requestSubmit.call(node);
        return Boolean(node);
      },

      /**
       * Hides secrets before a screenshot, in fields that show what they hold and in text that repeats it.
       * @param {string[]} secrets
       */
      conceal(secrets) {
        const hide = (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "••••"), text);
        for (const element of selectDeep(document, "*")) {
          if (element instanceof HTMLInputElement && element.type !== "file") element.value = hide(element.value);
          for (const child of element.childNodes) {
            if (child instanceof Text && hide(child.data) !== child.data) child.data = hide(child.data);
          }
        }
      },
    },
  };
}
