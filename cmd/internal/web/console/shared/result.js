import { h, webURL } from "./dom.js";

/**
 * A result of the search API. openapi.yaml describes it.
 * @typedef {object} Result
 * @property {string} url
 * @property {string} link
 * @property {string} source
 * @property {string} title
 * @property {string} snippet
 * @property {ByteRange[]} highlights
 * @property {ByteRange[]} [title_highlights]
 * @property {string} [section]
 * @property {string} [thumbnail]
 * @property {string[]} [images]
 *
 * @typedef {{start: number, end: number}} ByteRange Counted in bytes of UTF-8, not in a string's own units.
 */

/**
 * Cuts text at its ranges. The parts at odd places are those within a range.
 * @param {string} text
 * @param {ByteRange[]} [ranges]
 * @returns {string[]}
 */
export function cutAt(text, ranges = []) {
  const bytes = new TextEncoder().encode(text);
  const decoder = new TextDecoder();
  const cuts = [0, ...ranges.flatMap(({ start, end }) => [start, end])];
  return cuts.map((cut, i) => decoder.decode(bytes.subarray(cut, cuts[i + 1])));
}

/**
 * Marks the parts at odd places.
 * @param {string[]} parts
 */
export function marked(parts) {
  return parts.map((part, i) => i % 2 ? h("mark", {}, part) : part);
}

/** @param {Result} result */
export function titleOf(result) {
  return result.title ? marked(cutAt(result.title, result.title_highlights)) : result.url;
}

/**
 * The section that a result leads to, unless it only repeats the title.
 * @param {Result} result
 */
export function sectionOf({ section, title }) {
  return section && !title.startsWith(section) && section;
}

/**
 * An address as people read it.
 * @param {string} url
 */
export function readableURL(url) {
  const short = url.replace(/^https?:\/\/(www\.)?|\/$/g, "");
  try {
    return decodeURI(short);
  } catch {
    return short;
  }
}

/**
 * Sorts a result's images into those that may be loaded and the rest. Loading one tells its host who has found what, so
 * only the result's own host is trusted unless others are named.
 * @param {Result} result
 * @param {string[]} [otherHosts] Names such as "cdn.example.com", "*.example.com" or "*".
 * @returns {{trusted: URL[], withheld: URL[]}}
 */
export function imagesOf(result, otherHosts = []) {
  const parsed = (addresses) => addresses.filter((address) => webURL(address) && URL.canParse(address)).map((address) => new URL(address));
  const ownHosts = parsed([result.url]).map(({ hostname }) => hostname.replace(/^www\./, "")).flatMap((host) => [host, `www.${host}`]);
  const isTrusted = ({ hostname }) => ownHosts.includes(hostname) ||
    otherHosts.some((name) => name === "*" || name === hostname || name.startsWith("*.") && hostname.endsWith(name.slice(1)));
  const images = parsed([...new Set([result.thumbnail, ...result.images ?? []])]);
  return { trusted: images.filter(isTrusted), withheld: images.filter((image) => !isTrusted(image)) };
}

/**
 * The first of the images that loads, or nothing if none does.
 * @param {(URL | string | undefined)[]} images
 */
export function thumbnail(images) {
  const candidates = images.filter(Boolean);
  function onerror({ target }) {
    if (candidates.length) target.src = candidates.shift();
    else target.remove();
  }
  return candidates.length > 0 && h("img.thumbnail", { alt: "", loading: "lazy", referrerpolicy: "no-referrer", onerror, src: candidates.shift() });
}
