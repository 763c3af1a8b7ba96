// A download comes from the page itself where it can, so that it works from a page that was mailed alone.
const PNG_DPI = 300;
let carried;

function carriedFiles() {
  const bytes = Uint8Array.from(atob(document.getElementById("files").textContent), (each) => each.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function drawing(control) {
  return new XMLSerializer().serializeToString(control.closest("figure").querySelector("svg"));
}

async function picture(control) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(drawing(control))}`;
  await image.decode();
  const [width, height] = [image.width, image.height].map((pixels) => Math.round((pixels * PNG_DPI) / 96));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  pen.fillRect(0, 0, width, height);
  pen.drawImage(image, 0, 0, width, height);
  return new Promise((done) => canvas.toBlob(done));
}

function save(path, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: path.split("/").at(-1) }).click();
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-png]");
  if (button) save(button.dataset.png, await picture(button));
  const link = event.target.closest("a[download]");
  if (!link || !window.DecompressionStream) return;
  event.preventDefault();
  const path = link.getAttribute("href");
  const content = path.endsWith(".svg") ? drawing(link) : (await (carried ??= carriedFiles()))[path];
  if (content === undefined) location.assign(link.href);
  else save(path, content);
});
