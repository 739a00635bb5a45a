// Picking an answer among species' cards, with the mouse, a finger or the number keys.

import { button, h, nameOf, row } from "../dom.js";
import { doubleTap, pauseInput } from "../input.js";
import { sheet } from "./forms.js";
import { icon } from "./icons.js";
import { caption, photos, thumbnail } from "./pictures.js";
import { searchBox } from "./search.js";
import { compare } from "./zoom.js";

/** The species that stands for whatever is not on the project's list. @type {Name} */
const noneOfThese = { kind: "species", id: 0, name: "none of these" };

const keyOf = (/** @type {Name} */ taxon) => `${taxon.kind} ${taxon.id}`;
/** Such an answer goes with no other. */
const isAlone = (/** @type {Name} */ taxon) => taxon.kind === "group" || taxon.id === noneOfThese.id;

export class Chooser {
  /** @type {Map<string, {taxon: Name, toggle: HTMLButtonElement}>} */
  #options = new Map();
  /** @type {Name[]} */
  #picked = [];
  #several = false;
  #atOnce = false;
  #cards;
  #sources;

  element = h("div", { class: "choices" });
  /** Gives a card with its references in the order to compare them in. @type {(card: Card) => Promise<Card> | Card} */
  sorted = (card) => card;

  /** @param {Card[]} cards @param {string[]} sources The photos in question. @param {string} label @param {(answer: Naming) => unknown} send */
  constructor(cards, sources, label, send) {
    this.#cards = cards;
    this.#sources = sources;
    this.send = button(label, () => send(this.#answer()), { style: "primary", key: "Enter" });
    this.send.disabled = true;
    cards.forEach((card) => this.#add(card));
  }

  /** The ids of the species that have a card. */
  get species() {
    return [...this.#options.values()].flatMap(({ taxon }) => (isAlone(taxon) ? [] : [taxon.id]));
  }

  /** Has a single pick sent without a press on the button. */
  sendAtOnce() {
    this.#atOnce = this.send.hidden = true;
  }

  /** The switch that lets several cards be picked. */
  severalButton() {
    const flip = () => {
      this.#several = !this.#several;
      made.ariaPressed = String(this.#several);
      this.send.hidden = this.#atOnce && !this.#several;
      this.#mark(this.#picked.slice(this.#atOnce ? this.#picked.length : -1));
      pauseInput();
    };
    const made = button("Not sure? Pick several", flip, { style: "chip" });
    made.ariaPressed = "false";
    return made;
  }

  /** Opens the ways to go beyond the cards: a search, their genera, "none of these" and all species. @param {string} label */
  searchButton(label, style = "") {
    const open = () => {
      const take = (/** @type {Name} */ taxon) => {
        opened.close();
        this.#add(taxon);
        this.#pick(taxon, true);
      };
      const genera = new Map(
        this.#cards.flatMap(({ parent, relatives }) => (parent && relatives > 0 ? [[parent.id, parent]] : [])),
      );
      const chips = row(
        [...genera.values()]
          .slice(0, 6)
          .map((genus) => button(["Any ", nameOf(genus)], () => take(genus), { style: "chip" })),
        button("Not a species of this project", () => take(noneOfThese), { style: "chip" }),
      );
      const search = searchBox("Name of a species or genus", take, { gallery: chips });
      const opened = sheet("All species", h("div", { class: "finder" }, photos(this.#sources), search));
      // After a tap, a phone's keyboard would cover the gallery.
      if (!byFinger) {
        search.querySelector("input")?.focus();
      }
    };
    let byFinger = false;
    const made = button([icon("search"), label], open, { key: "/", style });
    made.addEventListener(
      "click",
      (event) => (byFinger = /** @type {PointerEvent} */ (event).pointerType === "touch"),
      { capture: true },
    );
    return made;
  }

  /** @param {Name | Card} taxon */
  #add(taxon) {
    if (this.#options.has(keyOf(taxon))) {
      return;
    }
    const card = "references" in taxon && !isAlone(taxon) ? taxon : null;
    const face = card
      ? thumbnail(card.references)
      : h("span", { class: "blank" }, taxon.kind === "group" ? "Any species" : "Not in this project");
    const toggle = h("button", { type: "button", "aria-pressed": "false" }, face, caption(taxon));
    let tapped = -Infinity;
    toggle.addEventListener("click", ({ timeStamp }) => {
      if (timeStamp - tapped > doubleTap) {
        tapped = timeStamp;
        this.#pick(taxon, toggle.ariaPressed !== "true");
      }
    });
    const key = "1234567890"[this.#options.size];
    if (key) {
      toggle.setAttribute("aria-keyshortcuts", key);
      toggle.append(h("kbd", { "aria-hidden": "true" }, key));
    }
    this.#options.set(keyOf(taxon), { taxon, toggle });
    const enlarge = async () => card && compare(await this.sorted(card), this.#sources, () => this.#pick(taxon, true));
    const more = button(icon("enlarge"), enlarge, { style: "more", name: `Compare with ${taxon.name}` });
    this.element.append(h("div", { class: "choice" }, toggle, card !== null && card.references.length > 0 && more));
  }

  /** @param {Name} taxon @param {boolean} on */
  #pick(taxon, on) {
    const sends = this.#atOnce && !this.#several;
    const stays = (/** @type {Name} */ other) =>
      this.#several && !isAlone(taxon) && !isAlone(other) && other.id !== taxon.id;
    this.#mark(this.#picked.filter(stays).concat(on || sends ? [taxon] : []));
    this.#options.get(keyOf(taxon))?.toggle.scrollIntoView({ block: "nearest" });
    // Wherever the pick came from, Enter now sends it and the space bar presses nothing else.
    if (!this.element.querySelector("[aria-pressed]:focus")) {
      document.querySelector("h1")?.focus({ preventScroll: true });
    }
    if (sends) {
      this.send.click();
    }
  }

  /** @param {Name[]} picked */
  #mark(picked) {
    this.#picked = picked;
    for (const [key, { toggle }] of this.#options) {
      toggle.ariaPressed = String(picked.some((taxon) => keyOf(taxon) === key));
    }
    this.send.disabled = picked.length === 0;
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
