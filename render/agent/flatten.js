// Flattening reads the document as it is displayed, with shadow roots in place of their hosts' children and slots
// filled, and changes nothing. The result is a list of strings, which tree.go turns into nodes:
//
//   <name        opens an element         =name, value   is an attribute of it       >   closes it
//   #text        is text                  @number        stands for a frame's content
//   ^            marks it as a shadow host   !           marks it as displayed like a block; "" means nothing
//   %            marks it as a hidden control   $handle   names it as a control
//   ~group seq   opens content that a scroll or click took away, up to the matching >

/* global setPrototypeOf, OwnMap, OwnSet, OwnWeakMap, getter, unbind */
/* exported createFlattener */

/** Longer attribute values are drawings or embedded files, unless they belong to a meta element. */
const LONGEST_ATTRIBUTE = 16384;
/** A frame of no width or height has only its default border, of this many pixels. */
const TINY_FRAME = 5;
/** A page that flattens to more strings than this is refused. */
const MOST_TOKENS = 8_000_000;

/** @typedef {ReturnType<typeof createFlattener>} Flattener */

/**
 * @param {DOM} dom
 * @param {ReturnType<typeof createControls>} controls
 */
function createFlattener(dom, controls) {
  const { nodeType, firstChild, nextSibling, localName, attribute, textContent } = dom;
  const data = getter(CharacterData.prototype, "data");
  const attributeNames = unbind(Element.prototype.getAttributeNames);
  const Slot = HTMLSlotElement;
  const assignedNodes = unbind(Slot.prototype.assignedNodes);
  const matches = unbind(RegExp.prototype.exec);
  const startsWithWord = /^[\p{L}\p{N}]/u;
  const word = /[\p{L}\p{N}]/u;
  const opaque = new OwnSet(["script", "style", "noscript", "template", "iframe", "frame"]);
  /** Elements that are inline unless a style says otherwise, and that authors do restyle. */
  const inline = new OwnSet(["span", "a", "b", "strong", "i", "em", "small", "label", "time", "code", "cite", "mark", "abbr", "u", "s", "font", "data"]);
  const controlNames = new OwnSet(["input", "select", "textarea", "button", "a"]);
  const staysInline = new OwnSet(["inline", "contents"]);
  const transparent = new OwnSet(["slot", "sub", "sup", "wbr"]);
  const frameOwners = new OwnSet(["iframe", "frame", "object", "embed"]);
  /** @type {WeakMap<Element, number>} */
  const frameNumbers = new OwnWeakMap();
  let frames = 0;
  /** @type {WeakMap<Node, Set<string[]>>} */
  const lost = new OwnWeakMap();

  /**
   * @param {Node} top
   * @param {Map<Node, Set<Node>>} [parts] nodes to read as children of the elements that they were taken from
   * @param {string} [realm] if it is given, every control gets a handle that starts with it
   * @returns {string[]}
   */
  function flatten(top, parts, realm) {
    const out = [];
    setPrototypeOf(out, null);
    let n = 0;
    // The inline elements whose edges lie between the last word and the next text. If that text starts with a word
    // too, their styles decide whether the two are one word. Styles are computed only then.
    /** @type {Map<Element, number>} each with the place in out that is kept for its mark */
    const edges = new OwnMap();
    let afterWord = false;

    /** @param {string} text */
    function addText(text) {
      if (text === "") return;
      if (afterWord && edges.size > 0 && matches(startsWithWord, text)) {
        edges.forEach((place, element) => {
          const { display } = dom.style(element);
          // Letters that are animated one by one are inline blocks, and still a word.
          if (display && !staysInline.has(display) && (display !== "inline-block" || textContent(element).length > 1)) out[place] = "!";
        });
      }
      edges.clear();
      afterWord = matches(word, text[text.length - 1]) !== null;
      out[n++] = `#${text}`;
    }

    /** @typedef {{up: Level | null, element: Element | null, place: number, next: Node | null, list: Node[] | null, at: number}} Level */
    /** @type {Level | null} */
    let level = { up: null, element: null, place: -1, next: null, list: [top], at: 0 };
    while (level) {
      if (n > MOST_TOKENS) throw new RangeError("the page has too many nodes");
      let node;
      if (level.list) node = level.at < level.list.length ? level.list[level.at++] : null;
      else if ((node = level.next)) level.next = nextSibling(node);

      if (!node && parts?.has(level.element)) {
        level.list = [...parts.get(level.element)];
        level.at = 0;
        parts.delete(level.element);
        continue;
      }
      if (!node) {
        if (level.element) {
          lost.get(level.element)?.forEach((tokens) => {
            for (let i = 0; i < tokens.length; i++) out[n++] = tokens[i];
          });
          out[n++] = ">";
          if (level.place >= 0) edges.set(level.element, level.place);
          else if (level.place === -1) afterWord = false;
        }
        level = level.up;
        continue;
      }

      const type = nodeType(node);
      if (type === 3 || type === 4) addText(data(node));
      if (type !== 1) continue;

      const name = localName(node);
      out[n++] = `<${name}`;
      const names = attributeNames(node);
      for (let i = 0; i < names.length; i++) {
        const value = attribute(node, names[i]) ?? "";
        if (value.length > LONGEST_ATTRIBUTE && name !== "meta") continue;
        out[n++] = `=${names[i]}`;
        out[n++] = value;
      }
      const isControl = Boolean(realm) && (controlNames.has(name) || attribute(node, "role") === "button");
      if (isControl) out[n++] = `$${realm}:${controls.register(node)}`;
      // Asking costs a layout, which a page without a login form is spared.
      const asksForLogin = name === "input" && matches(/password|username|email/i, `${attribute(node, "type")} ${attribute(node, "autocomplete")}`);
      if ((isControl || asksForLogin) && !controls.isVisible(node)) out[n++] = "%";
      if (frameOwners.has(name)) out[n++] = `@${numberOf(node)}`;
      if (opaque.has(name)) {
        if (name === "script" && attribute(node, "type") === "application/ld+json") out[n++] = `#${textContent(node)}`;
        out[n++] = ">";
        continue;
      }

      let place = transparent.has(name) ? -2 : -1;
      if (inline.has(name)) {
        out[(place = n++)] = "";
        edges.set(node, place);
      } else if (place === -1) {
        afterWord = false;
      }
      const root = dom.shadowRoot(node);
      if (root) out[n++] = "^";
      const assigned = name === "slot" && node instanceof Slot ? assignedNodes(node) : null;
      level = { up: level, element: node, place, next: firstChild(root ?? node), list: assigned?.length ? assigned : null, at: 0 };
    }
    return out;
  }

  /** @param {Element} owner */
  function numberOf(owner) {
    if (!frameNumbers.has(owner)) frameNumbers.set(owner, ++frames);
    return frameNumbers.get(owner);
  }

  let sequence = 0;
  return {
    flatten,

    /** @param {string[]} tokens */
    hasText(tokens) {
      for (let i = 0; i < tokens.length; i++) {
        if (tokens[i][0] === "=") i++;
        else if (matches(/^#\s*\S/, tokens[i])) return true;
      }
      return false;
    },

    /**
     * @param {Element} owner
     * @returns {number} what stands for the owner's frame in a capture, or 0 if the frame is not meant to be seen. One
     *   in a closed section or tab is.
     */
    numberFrame(owner) {
      const { width, height } = dom.rectangle(owner);
      const hidden = dom.style(owner).display === "none" || (dom.isDisplayed(owner) && (width <= TINY_FRAME || height <= TINY_FRAME));
      return hidden ? 0 : numberOf(owner);
    },

    /**
     * Keeps content that was taken from parent, for later captures.
     * @param {Node} parent
     * @param {string[]} inner
     * @param {string} group
     */
    keep(parent, inner, group) {
      const tokens = [`~${group} ${++sequence}`];
      for (let i = 0; i < inner.length; i++) tokens[i + 1] = inner[i];
      tokens[tokens.length] = ">";
      if (!lost.has(parent)) lost.set(parent, new OwnSet());
      lost.get(parent).add(tokens);
    },
  };
}
