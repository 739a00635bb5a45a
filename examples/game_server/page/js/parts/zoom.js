// Pictures at full size: one alone, or a species' references beside the picture in question.

import { button, fill, h, p } from "../dom.js";
import { sheet } from "./forms.js";
import { icon } from "./icons.js";

/** The address of a picture's copy for a card, or for zooming. @param {string} source @param {"card" | "zoom"} size */
export const sized = (source, size) => `${source}${source.includes("?") ? "&" : "?"}size=${size}`;

/** A window that zooms, and pans by dragging or with the arrow keys. @param {string} title @param {string[]} sources */
function viewer(title, sources, shown = 0) {
  const image = h("img", { alt: title, draggable: "false" });
  const frame = h("div", { class: "zoom", tabindex: 0, role: "group", "aria-label": title }, image);
  const count = h("span", {});
  // The screen's copy is there at once, and stays until the larger one has come.
  const showPhoto = (/** @type {number} */ place) => {
    const source = sources[(shown = place % sources.length)];
    const large = Object.assign(new Image(), { src: sized(source, "zoom") });
    large.addEventListener("load", () => source === sources[shown] && (image.src = large.src));
    image.src = source;
    fill(count, `${shown + 1} of ${sources.length}`);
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
  showPhoto(shown);
  const next = button([count, icon("forward")], () => showPhoto(shown + 1), { style: "next" });
  const element = h("figure", { class: "viewer" }, frame, h("figcaption", {}, title), sources.length > 1 && next);
  return { element, scaleBy };
}

/** @param {string} title @param {ReturnType<typeof viewer>[]} viewers @param {Child} note @param {Child} action */
function open(title, viewers, note = null, action = null) {
  const scaleBy = (/** @type {number} */ factor) => () => viewers.forEach((each) => each.scaleBy(factor));
  return sheet(
    title,
    h(
      "div",
      { class: "viewers" },
      viewers.map(({ element }) => element),
    ),
    note,
    h(
      "div",
      { class: "row" },
      button(icon("minus"), scaleBy(1 / 1.6), { key: "-", style: "round", name: "Zoom out" }),
      button(icon("plus"), scaleBy(1.6), { key: "+", style: "round", name: "Zoom in" }),
      action,
    ),
  );
}

/** @param {string} title @param {string[]} sources @param {number} shown The one to start with. */
export const zoom = (title, sources, shown = 0) => open(title, [viewer(title, sources, shown)]);

/** A species' references and its note, beside any photos in question. @param {Card} card @param {string[]} sources @param {() => void} [pick] */
export function compare(card, sources = [], pick) {
  const viewers = [
    ...(sources.length > 0 ? [viewer("The picture", sources)] : []),
    ...(card.references.length > 0 ? [viewer(card.name, card.references)] : []),
  ];
  const take = () => {
    opened.close();
    pick?.();
  };
  const opened = open(
    card.common_name ? `${card.name} · ${card.common_name}` : card.name,
    viewers,
    card.note !== "" && p(card.note),
    pick ? button("Pick this one", take, { style: "primary" }) : null,
  );
}
