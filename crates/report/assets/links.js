// Links within the page, and the map's legend. Links must not replace the fragment, which holds the table's state.

function reveal(target) {
  const folded = target.closest("details");
  if (folded) folded.open = true;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function follow(link) {
  const fragment = link.getAttribute("href").slice(1);
  if (link.dataset.gene) openGene({ key: link.dataset.gene });
  else if (fragment.includes("=")) showInTable(Object.fromEntries(new URLSearchParams(fragment)));
  else reveal(byId(fragment));
}

// Picks out one cell type in both maps, since colours alone cannot tell many types apart.
function pickOut(key) {
  const isPicked = key.getAttribute("aria-pressed") === "false";
  document.querySelectorAll(".legend button").forEach((one) => one.setAttribute("aria-pressed", isPicked && one === key));
  document.querySelectorAll(".map circle").forEach((dot) => dot.classList.toggle("dim", isPicked && dot.dataset.type !== key.value));
}

document.querySelectorAll(".legend button").forEach((key) => key.addEventListener("click", () => pickOut(key)));
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  follow(link);
});

// A fragment without "=" is a section's name.
function restore() {
  const fragment = location.hash.slice(1);
  if (!fragment || fragment.includes("=")) readState(fragment);
  redraw();
}

addEventListener("hashchange", restore);
restore();
byId("loading").remove();
if (location.hash.includes("=") && performance.getEntriesByType("navigation")[0]?.type === "navigate") byId("search").scrollIntoView();

