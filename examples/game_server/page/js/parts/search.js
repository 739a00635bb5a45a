// Finding a species or a genus by name, or by its picture.

import { api } from "../api.js";
import { button, fill, guarded, h, row } from "../dom.js";
import { caption, thumbnail } from "./pictures.js";

/** A button that shows a species or a group. @param {Card} card @param {() => unknown} action */
const match = (card, action) =>
  card.kind === "group"
    ? button([h("span", { class: "blank", "aria-hidden": "true" }, "Any species"), caption(card, "Any ")], action, {
        style: "match",
      })
    : button([thumbnail(card.references), caption(card)], action, { style: "match" });

/**
 * Enter takes the first match. With a `gallery`, that and all species are shown for as long as nothing is typed.
 * @param {string} label @param {(card: Card) => void} take @param {{groups?: boolean, gallery?: HTMLElement}} options
 */
export function searchBox(label, take, { groups = true, gallery } = {}) {
  const box = h("input", {
    type: "search",
    maxlength: 30,
    autocomplete: "off",
    spellcheck: "false",
    "aria-keyshortcuts": "/",
  });
  const results = h("div", { class: "matches" });
  const rest = h("div", { "aria-live": "polite" });
  const choose = (/** @type {Card} */ card) => {
    box.value = "";
    fill(results);
    fill(rest);
    take(card);
  };
  const search = async (from = 0) => {
    const typed = box.value;
    const browsing = gallery !== undefined && typed.trim() === "";
    /** @type {{found: Card[], total: number}} */
    const reply = await api(
      "GET",
      browsing ? `/gallery?from=${from}` : `/search?q=${encodeURIComponent(typed)}&from=${from}`,
    );
    if (typed !== box.value) {
      return [];
    }
    gallery?.toggleAttribute("hidden", !browsing);
    const found = reply.found.filter((card) => groups || card.kind === "species");
    fill(
      results,
      [...results.children].slice(0, from),
      found.map((card) => match(card, () => choose(card))),
    );
    const shown = from + reply.found.length;
    fill(
      rest,
      shown < reply.total &&
        row(
          `${shown} of ${reply.total} shown.`,
          button("Show more", () => search(shown)),
        ),
      results.children.length === 0 && typed.trim() !== "" && row("No name starts like that. Try fewer letters."),
    );
    return browsing ? [] : found;
  };
  const takeFirst = guarded(async () => (await search()).slice(0, 1).forEach(choose));
  box.addEventListener("input", () => guarded(search)());
  box.addEventListener("keydown", (event) => event.key === "Enter" && takeFirst());
  if (gallery) {
    guarded(search)();
  }
  return h("div", { class: "search" }, h("label", {}, label, box), h("div", {}, gallery ?? null, results, rest));
}
