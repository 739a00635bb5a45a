// Pictures that open large.

import { button, h, nameOf } from "../dom.js";
import { icon } from "./icons.js";
import { compare, sized, zoom } from "./zoom.js";

/** An image whose address the style sheets can use, to fill the room around it. @param {Record<string, string>} attributes */
function matted(attributes) {
  const image = h("img", attributes);
  image.addEventListener("load", () => image.parentElement?.style.setProperty("--photo", `url("${image.src}")`));
  return image;
}

/** A small copy of the first picture, for where words beside it say what it is. @param {string[]} sources */
export const thumbnail = (sources) =>
  sources.length > 0
    ? matted({ loading: "lazy", src: sized(sources[0], "card"), alt: "" })
    : h("span", { class: "blank" }, "No picture");

/** A thumbnail that opens large. @param {string} title @param {string[]} sources @param {() => unknown} open */
export const picture = (title, sources, open = () => zoom(title, sources)) =>
  sources.length > 0 ? button(thumbnail(sources), open, { style: "picture", name: `${title}: zoom` }) : thumbnail([]);

/** A card's name, whose letters shrink until its longest word fits on a line. @param {Name | Card} card @param {Child} before */
export function caption(card, before = null) {
  const common = "common_name" in card ? card.common_name : "";
  const made = h(
    "span",
    { class: "caption" },
    h("span", {}, before, nameOf(card)),
    common !== "" && [" ", h("small", {}, common)],
  );
  const longest = (/** @type {string} */ name) =>
    String(Math.max(1, ...name.split(/[\s-]/).map((word) => word.length)));
  made.style.setProperty("--letters", longest(card.name));
  made.style.setProperty("--common-letters", longest(common));
  return made;
}

/** A species' reference picture over its name. @param {Card} card @param {Child} note @param {() => unknown} open */
export function specimen(card, note = null, open = () => compare(card)) {
  return h(
    "figure",
    { class: "specimen" },
    picture(card.name, card.references, open),
    h("figcaption", {}, caption(card), note),
  );
}

/** An observation's photos in a strip, to swipe through or to step through with buttons. @param {string[]} sources */
export function photos(sources) {
  const title = "The picture to identify";
  const slides = sources.map((src, place) => {
    const image = matted({ loading: place > 0 ? "lazy" : "eager", src, alt: `${title}: zoom` });
    return button(image, () => zoom(title, sources, place), { style: "picture" });
  });
  const strip = h("div", { class: "strip" }, slides);
  const shown = () => Math.round(strip.scrollLeft / (strip.clientWidth || 1));
  const step = (/** @type {number} */ by) => () =>
    strip.scrollTo({ left: ((shown() + by + sources.length) % sources.length) * strip.clientWidth });
  const count = h("span", { "aria-live": "polite" });
  const follow = () => {
    count.textContent = `Photo ${shown() + 1} of ${sources.length}`;
    slides.forEach((slide) => slide.removeAttribute("aria-keyshortcuts"));
    slides[shown()]?.setAttribute("aria-keyshortcuts", "+");
  };
  strip.addEventListener("scroll", follow);
  follow();
  const steps = h(
    "div",
    { class: "steps" },
    button(icon("back"), step(-1), { key: "ArrowLeft", name: "Previous photo" }),
    count,
    button(icon("forward"), step(1), { key: "ArrowRight", name: "Next photo" }),
  );
  return h("div", { class: "photos" }, strip, sources.length > 1 && steps);
}

/** For experts: the photos in question, beside or above a page that scrolls. @param {string[]} sources @param {Child[]} children */
export function board(sources, ...children) {
  return h("div", { class: "board" }, photos(sources), h("div", {}, children));
}
