// Pictures that open large.

import { button, h, nameOf } from "../dom.js";
import { dialog } from "./forms.js";

/** The address of a picture's copy for a card, or for zooming. @param {string} source @param {"card" | "zoom"} size */
export const sized = (source, size) => `${source}${source.includes("?") ? "&" : "?"}size=${size}`;

/**
 * Opens pictures in a window that zooms, and pans by dragging or with the arrow keys.
 * @param {string} title @param {string[]} sources @param {number} shown The one to start with.
 */
export function zoom(title, sources, shown = 0) {
  const image = h("img", { alt: title, draggable: "false" });
  const frame = h("div", { class: "zoom", tabindex: 0, role: "group", "aria-label": "Zoomed picture" }, image);
  // The screen's copy is there at once, and stays until the larger one has come.
  const showPhoto = (/** @type {number} */ place) => {
    const source = sources[(shown = place % sources.length)];
    const large = Object.assign(new Image(), { src: sized(source, "zoom") });
    large.addEventListener("load", () => source === sources[shown] && (image.src = large.src));
    image.src = source;
  };
  let scale = 1;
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
  dialog(title, frame, [
    button("Zoom in", () => scaleBy(1.6), { key: "+" }),
    button("Out", () => scaleBy(1 / 1.6), { key: "-" }),
    sources.length > 1 && button(`Next of ${sources.length}`, () => showPhoto(shown + 1), { key: "n" }),
  ]);
  showPhoto(shown);
  scaleBy(1);
}

/** A small copy of the first of its sources. @param {string} title @param {string[]} sources */
export function picture(title, sources) {
  if (sources.length === 0) {
    return h("span", { class: "blank" }, "No picture");
  }
  const image = h("img", { loading: "lazy", src: sized(sources[0], "card"), alt: `${title}: zoom` });
  return button(image, () => zoom(title, sources), { style: "picture" });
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

/** An observation's photos in a strip, to swipe through or to step through with buttons. @param {string[]} sources */
function photos(sources) {
  const title = "The picture to identify";
  const slides = sources.map((src, place) => {
    const image = h("img", { loading: place > 0 ? "lazy" : "eager", src, alt: `${title}: zoom` });
    return button(image, () => zoom(title, sources, place), { style: "picture" });
  });
  const strip = h("div", { class: "strip" }, slides);
  const shown = () => Math.round(strip.scrollLeft / (strip.clientWidth || 1));
  const step = (/** @type {string} */ sign, /** @type {string} */ label, /** @type {number} */ by) => {
    const move = () => strip.scrollTo({ left: ((shown() + by + sources.length) % sources.length) * strip.clientWidth });
    const made = button(sign, move);
    made.setAttribute("aria-label", label);
    made.setAttribute("aria-keyshortcuts", by > 0 ? "arrowright" : "arrowleft");
    return made;
  };
  const count = h("span", { "aria-live": "polite" });
  const follow = () => {
    count.textContent = `Photo ${shown() + 1} of ${sources.length}`;
    slides.forEach((slide) => slide.removeAttribute("aria-keyshortcuts"));
    slides[shown()]?.setAttribute("aria-keyshortcuts", "z");
  };
  strip.addEventListener("scroll", follow);
  follow();
  const steps = h("div", { class: "steps" }, step("‹", "Previous photo", -1), count, step("›", "Next photo", 1));
  return h("div", { class: "photos" }, strip, sources.length > 1 && steps);
}

/** The photos in question, beside or above what they could be. @param {string[]} sources @param {Child[]} children */
export function board(sources, ...children) {
  return h("div", { class: "board" }, photos(sources), h("div", {}, children));
}
