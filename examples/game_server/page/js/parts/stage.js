// The screens of play: one that holds a picture and all of its controls without scrolling, and one for the pauses between.

import { bar, h, heading, present, row } from "../dom.js";
import { icon } from "./icons.js";
import { photos } from "./pictures.js";

/** The cross that leaves the stage. @param {string} name @param {string} href */
export const exit = (name, href) =>
  h("a", { class: "button round", href, "aria-label": name, title: name }, icon("close"));

/** The way out, and how far the player has come. @param {Child} out @param {number} done @param {number} all @param {string} text */
export const meter = (out, done = 0, all = 0, text = "") =>
  h("div", { class: "meter" }, out, all > 0 && [bar(done, all, "Progress"), h("span", {}, text)]);

/** The line above the picture: how the last answer went, or else what to do. @param {Child[]} children */
export const receipt = (style = "", ...children) => h("div", { class: `receipt ${style}` }, children);

/** @param {HTMLElement} view @param {string[]} sources @param {{meter: Child, receipt: Child, title: Child, aside?: Child, hint: Child, cards: Child, actions: Child}} parts */
export function stage(view, sources, { meter, receipt, title, aside = null, hint, cards, actions }) {
  const prompt = h("div", { class: "prompt" }, heading(title), aside, h("p", {}, hint));
  present(
    view,
    h(
      "div",
      { class: "stage" },
      meter,
      receipt,
      photos(sources),
      prompt,
      cards,
      h("div", { class: "actions" }, actions),
    ),
  );
}

/** @param {HTMLElement} view @param {Parameters<typeof icon>[0]} sign @param {string} title @param {Child} content @param {Child[]} buttons */
export function interlude(view, sign, title, content, ...buttons) {
  present(
    view,
    h("div", { class: "interlude" }, h("div", { class: "emblem" }, icon(sign)), heading(title), content, row(buttons)),
  );
}

/** Large numbers, each over its name. @param {[string | number, string][]} figures */
export const tally = (figures) =>
  h(
    "ul",
    { class: "tally" },
    figures.map(([number, name]) => h("li", {}, h("b", {}, number), " ", name)),
  );
