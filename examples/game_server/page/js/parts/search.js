// Finding a species or a genus by name.

import { api } from "../api.js";
import { button, fill, guarded, h, nameOf } from "../dom.js";

/** Enter takes the first match. @param {string} label @param {(card: Card) => void} take */
export function searchBox(label, take, withGroups = true) {
  const box = h("input", {
    type: "search",
    maxlength: 30,
    autocomplete: "off",
    spellcheck: "false",
    "aria-keyshortcuts": "/",
  });
  const results = h("div", { class: "row", "aria-live": "polite" });
  const choose = (/** @type {Card} */ card) => {
    box.value = "";
    fill(results);
    take(card);
  };
  const search = async () => {
    const typed = box.value;
    /** @type {{found: Card[]}} */
    const reply = await api("GET", `/search?q=${encodeURIComponent(typed)}`);
    if (typed !== box.value) {
      return [];
    }
    const found = reply.found.filter((card) => withGroups || card.kind === "species");
    const matches = found.map((card) => button([card.kind === "group" && "Any ", nameOf(card)], () => choose(card)));
    fill(results, matches, found.length === 0 && typed.trim() !== "" && "No name starts like that. Try fewer letters.");
    return found;
  };
  const takeFirst = guarded(async () => (await search()).slice(0, 1).forEach(choose));
  box.addEventListener("input", () => guarded(search)());
  box.addEventListener("keydown", (event) => event.key === "Enter" && takeFirst());
  return h("div", {}, h("label", {}, label, h("kbd", { "aria-hidden": "true" }, "/"), box), results);
}
