// Picking an answer among species' cards, with the mouse, a finger or the number keys.

import { button, h, nameOf, row } from "../dom.js";
import { sized, zoom } from "./pictures.js";
import { searchBox } from "./search.js";

/** The species that stands for whatever is not on the project's list. @type {Name} */
const noneOfThese = { kind: "species", id: 0, name: "none of these" };

export class Chooser {
  /** @type {Map<string, {taxon: Name, toggle: HTMLButtonElement}>} */
  #options = new Map();
  /** @type {Name[]} */
  #picked = [];
  #cards = h("div", { class: "choices" });
  #chips = row();

  /** @type {"at once" | "one" | "several"} How many can be picked before they are sent. */
  mode = "several";

  /** @param {Card[]} cards @param {string} label @param {(answer: Naming) => unknown} send */
  constructor(cards, label, send) {
    this.send = button(label, () => send(this.#answer()), { style: "primary" });
    this.send.disabled = true;
    this.element = h("div", {}, this.#cards, this.#chips);
    cards.forEach((card) => this.#add(card));
  }

  /** Adds the ways to go beyond the cards: their genera, "none of these" and a search. @param {Card[]} cards */
  widen(cards) {
    for (const { parent } of cards) {
      if (parent) {
        this.#add(parent);
      }
    }
    this.#add(noneOfThese);
    const take = (/** @type {Card} */ card) => {
      this.#add(card);
      this.#pick(card, true);
    };
    this.element.append(searchBox("Another species or genus", take));
    return this;
  }

  /** @param {Name} taxon */
  static #key = (taxon) => `${taxon.kind} ${taxon.id}`;
  /** Such an answer goes with no other. @param {Name} taxon */
  static #isAlone = (taxon) => taxon.kind === "group" || taxon.id === noneOfThese.id;

  /** @param {Name | Card} taxon */
  #add(taxon) {
    if (this.#options.has(Chooser.#key(taxon))) {
      return;
    }
    const flip = (/** @type {Event} */ event) => this.#pick(taxon, toggle.ariaPressed !== "true", !event.isTrusted);
    const toggle = h("button", { type: "button", "aria-pressed": "false" });
    toggle.addEventListener("click", flip);
    this.#options.set(Chooser.#key(taxon), { taxon, toggle });
    if (Chooser.#isAlone(taxon) || !("references" in taxon)) {
      toggle.append(...(taxon.kind === "group" ? ["Some ", nameOf(taxon)] : ["None of these: not in this project"]));
      this.#chips.append(toggle);
      return;
    }
    const { name, references } = taxon;
    toggle.append(
      references.length > 0
        ? h("img", { src: sized(references[0], "card"), alt: "" })
        : h("span", { class: "blank" }, "No picture"),
      nameOf(taxon),
    );
    const key = "1234567890"[this.#cards.children.length];
    if (key) {
      toggle.setAttribute("aria-keyshortcuts", key);
      toggle.append(h("kbd", { "aria-hidden": "true" }, key));
    }
    const more = button("⤢", () => zoom(name, references), { style: "more" });
    more.setAttribute("aria-label", `Pictures of ${name}`);
    this.#cards.append(h("div", { class: "choice" }, toggle, references.length > 0 && more));
  }

  /** After a shortcut or a search, Enter sends. @param {Name} taxon @param {boolean} on */
  #pick(taxon, on, focusSend = true) {
    const stays = (/** @type {Name} */ other) =>
      this.mode === "several" && !Chooser.#isAlone(taxon) && !Chooser.#isAlone(other) && other.id !== taxon.id;
    this.#picked = this.#picked.filter(stays).concat(on || this.mode === "at once" ? [taxon] : []);
    for (const [key, { toggle }] of this.#options) {
      toggle.setAttribute("aria-pressed", String(this.#picked.some((picked) => Chooser.#key(picked) === key)));
    }
    this.send.disabled = this.#picked.length === 0;
    if (this.mode === "at once") {
      this.send.click();
    } else if (focusSend) {
      this.send.focus({ preventScroll: true });
    }
  }

  /** @returns {Naming} */
  #answer() {
    return this.#picked[0].kind === "group"
      ? { group: this.#picked[0].id }
      : { species: this.#picked.map(({ id }) => id) };
  }
}

/** The buttons that stay in view at the bottom. @param {Child[]} children */
export const actions = (...children) => h("div", { class: "row actions" }, children);
