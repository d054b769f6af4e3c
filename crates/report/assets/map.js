// Picks out one cell type in both maps, since colours alone cannot tell many types apart.

const keys = [...document.querySelectorAll(".legend button")];

function pickOut(key) {
  const picked = key.getAttribute("aria-pressed") === "true" ? null : key;
  keys.forEach((one) => one.setAttribute("aria-pressed", one === picked));
  const numbers = key.closest(".legend").dataset.numbers.split(" ");
  for (const map of document.querySelectorAll(".map svg")) {
    map.querySelectorAll("circle").forEach((dot, at) => {
      dot.classList.toggle("dim", picked !== null && numbers[at] !== picked.value);
    });
  }
}

keys.forEach((key) => key.addEventListener("click", () => pickOut(key)));
