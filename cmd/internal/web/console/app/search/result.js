import { directionOf, h } from "../../shared/dom.js";
import { cutAt, imagesOf, marked, readableURL, sectionOf, thumbnail, titleOf } from "../../shared/result.js";
import { signedIn } from "../api.js";
import { linkTo } from "../router.js";
import { day } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { outLink } from "../ui/parts.js";
import { fieldLabel } from "./facets.js";

const mostFieldsShown = 4;
/** A title of more characters may be cut short, and is given whole as a tooltip. */
const longTitle = 80;

/**
 * @param {import("../../shared/result.js").Result} result
 * @param {(result: import("../../shared/result.js").Result) => void} view Opens the quick view.
 */
export function resultItem(result, view) {
  const { url, link, source, missing, inspectable, file_type: fileType, fields = {} } = result;
  const section = sectionOf(result);
  const badge = (text) => text && h("span.badge", { title: text }, h("span.clip", {}, text));
  const dir = directionOf(`${result.title} ${result.snippet}`);
  return h("li.result", { dir },
    thumbnail(imagesOf(result).trusted),
    h("h2", { title: result.title.length > longTitle && result.title }, outLink(".clamp", link, titleOf(result))),
    h("div.muted.small.clip.location", { dir: "ltr" }, readableURL(url)),
    section && outLink(".section", link, icon("section"), h("span.clip", {}, section)),
    h("p.snippet", {}, marked(cutAt(result.snippet, result.highlights))),
    missing && h("p.muted.small", { dir: "ltr" }, "Lacks: ", h("s", {}, missing.join(" "))),
    h("div.row.about", { dir: "ltr" },
      fileType !== "html" && badge(fileType?.toUpperCase()), badge(result.group), badge(result.date && day(result.date)), badge(result.author),
      Object.entries(fields).slice(0, mostFieldsShown).map(([name, values]) => badge(`${fieldLabel(name)}: ${values.join(", ")}`)),
      signedIn() && h("span.actions", {},
        h("button.button.quiet.small.quick-view", { onclick: () => view(result) }, icon("eye"), "Quick view"),
        inspectable && h("a.button.quiet.small", { href: linkTo("inspect", { url, source }) }, icon("inspect"), "Inspect"))));
}
