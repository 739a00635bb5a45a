// Pictures that open large.

import { button, h, nameOf } from "../dom.js";
import { dialog } from "./forms.js";

/** Opens pictures in a window that zooms, and pans by dragging or with the arrow keys. @param {string} title @param {string[]} sources */
export function zoom(title, sources) {
  const image = h("img", { src: sources[0], alt: title, draggable: "false" });
  const frame = h("div", { class: "zoom", tabindex: 0, role: "group", "aria-label": "Zoomed picture" }, image);
  let scale = 1;
  let shown = 0;
  const scaleBy = (/** @type {number} */ factor) => {
    const growth = Math.min(Math.max(scale * factor, 1), 12) / scale;
    const [x, y] = [frame.scrollLeft + frame.clientWidth / 2, frame.scrollTop + frame.clientHeight / 2];
    scale *= growth;
    image.style.width = image.style.height = `${100 * scale}%`;
    frame.scrollTo(x * growth - frame.clientWidth / 2, y * growth - frame.clientHeight / 2);
  };
  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    scaleBy(Math.exp(-event.deltaY / 400));
  });
  frame.addEventListener("mousemove", (event) => event.buttons && frame.scrollBy(-event.movementX, -event.movementY));
  const next = () => (image.src = sources[++shown % sources.length]);
  dialog(title, frame, [
    button("Zoom in", () => scaleBy(1.6), { key: "+" }),
    button("Out", () => scaleBy(1 / 1.6), { key: "-" }),
    sources.length > 1 && button(`Next of ${sources.length}`, next, { key: "n" }),
  ]);
  scaleBy(1);
}

/** It shows the first of its sources. @param {string} title @param {string[]} sources */
export function picture(title, sources, key = "") {
  if (sources.length === 0) {
    return h("span", { class: "blank" }, "No picture");
  }
  const made = button(h("img", { src: sources[0], alt: `${title}: zoom` }), () => zoom(title, sources), {
    style: "picture",
  });
  if (key) {
    made.setAttribute("aria-keyshortcuts", key);
  }
  return made;
}

/** A species' reference picture over its name. @param {Card} card @param {Child} note */
export function specimen(card, note = null) {
  return h(
    "figure",
    {},
    picture(card.name, card.references),
    h("figcaption", {}, nameOf(card), note && h("small", {}, note)),
  );
}

/** The picture in question, beside or above what it could be. @param {string} source @param {Child[]} children */
export function board(source, ...children) {
  return h("div", { class: "board" }, picture("The picture to identify", [source], "z"), h("div", {}, children));
}
