// Runs first in a page that the user gave as a sitemap. A blob cannot be fetched from outside its page, so the text of
// each one that the page offers is written into the page, and the page is kept from leaving for it.
(() => {
  const readable = /^$|xml|text\/plain|octet-stream/;
  const create = URL.createObjectURL;
  URL.createObjectURL = (blob) => {
    if (blob instanceof Blob && readable.test(blob.type) && !blob.type.startsWith("image/")) {
      blob.text().then((text) => {
        const holder = document.createElement("pre");
        holder.textContent = text;
        document.documentElement.append(holder);
      });
    }
    return create.call(URL, blob);
  };
  navigation.addEventListener("navigate", (event) => {
    if (event.destination.url.startsWith("blob:")) event.preventDefault();
  });
})();
