// Drives the figures that `explore` stored: the inputs' positions index a table of pictures.
"use strict";

function activate(figure) {
  const table = JSON.parse(figure.dataset.table);
  const image = figure.querySelector("img");
  const inputs = [...figure.querySelectorAll("input, select")];
  const labels = [...figure.querySelectorAll("label")].map((label) => label.textContent);
  const folder = image.src;
  const fetched = new Map();

  const position = () =>
    inputs.map((input) => Number(input.type === "checkbox" ? input.checked : input.value));
  const frameAt = (indices) =>
    table.frames[indices.reduce((flat, index, n) => flat * table.labels[n].length + index, 0)];
  const address = (name) => new URL(name, folder).href;

  // The next move is along the control in hand, so only its frames are fetched, nearest first.
  function fetchAhead(n) {
    const indices = position();
    const here = indices[n];
    const steps = [...table.labels[n].keys()];
    for (const step of steps.sort((a, b) => Math.abs(a - here) - Math.abs(b - here))) {
      indices[n] = step;
      const [name] = frameAt(indices);
      if (!fetched.has(name)) fetched.set(name, Object.assign(new Image(), { src: address(name) }));
    }
  }

  function update() {
    const indices = position();
    const [name, alt] = frameAt(indices);
    if (image.src !== address(name)) image.src = address(name);
    image.alt = table.alts[alt];
    const shown = indices.map((index, n) => table.labels[n][index]);
    inputs.forEach((input, n) => {
      if (input.type !== "range") return;
      input.setAttribute("aria-valuetext", shown[n]);
      input.nextElementSibling.textContent = shown[n];
    });
    figure.querySelector("figcaption").textContent = shown
      .map((text, n) => `${labels[n]}: ${text}`)
      .join("; ");
  }

  inputs.forEach((input, n) => {
    input.addEventListener("input", update);
    input.addEventListener("focus", () => fetchAhead(n));
    input.addEventListener("pointerenter", () => fetchAhead(n));
    // A readout that changed width would resize the slider under the reader's finger.
    if (input.type === "range") {
      const longest = Math.max(...table.labels[n].map((text) => text.length));
      input.nextElementSibling.style.minWidth = `${longest}ch`;
    }
  });
  // Going back restores the inputs' positions without an input event.
  window.addEventListener("pageshow", update);
  // A picture that is not loaded yet would print as a gap.
  window.addEventListener("beforeprint", () => (image.loading = "eager"));
  figure.querySelector(".explore-controls").hidden = false;
  update();
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("figure.explore").forEach(activate);
});
