// A one-page app. Its text is fetched as JSON, its links are in shadow roots, and its glossary is a hash route.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

customElements.define("page-card", class extends HTMLElement {
  connectedCallback() {
    const link = element("a", { href: this.dataset.href }, this.dataset.label);
    this.attachShadow({ mode: "open" }).append(element("p", {}, link, ": ", element("slot", {})));
  }
});

function card({ href, label, summary }) {
  const node = element("page-card", {}, summary);
  Object.assign(node.dataset, { href, label });
  return node;
}

async function show() {
  const route = location.hash.startsWith("#/") ? location.hash.slice(2) : location.pathname.slice(1);
  const response = await fetch(`/data/${route || "home"}.json`);
  const page = response.ok ? await response.json() : { title: "No such page", paragraphs: [], links: [] };
  document.title = page.title;
  document.querySelector("main").replaceChildren(
    element("h1", {}, page.title),
    ...page.paragraphs.map((text) => element("p", {}, text)),
    ...page.links.map(card),
  );
}

addEventListener("hashchange", show);
await show();
