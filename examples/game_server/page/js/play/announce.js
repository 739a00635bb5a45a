// Telling the player at once of a species that they have mastered, and of points that were taken back.

import { api, me } from "../api.js";
import { counted, h, nameOf, notify } from "../dom.js";
import { thumbnail } from "../parts/pictures.js";

const announced = new Set();

/** The account's newly mastered species, for the caller to announce. Each is given once. @param {Account} account */
export function takeNewSpecies(account) {
  const fresh = account.new_species.filter(({ id }) => !announced.has(`${account.id} ${id}`));
  fresh.forEach(({ id }) => announced.add(`${account.id} ${id}`));
  if (fresh.length > 0) {
    // If this fails, they are announced again after the next reload.
    api("PUT", "/skills/announced", { species: fresh.map(({ id }) => id) }).catch(() => {});
  }
  return fresh;
}

/** @param {Card[]} cards */
export const joined = (cards) => [
  nameOf(cards[0]),
  cards.length > 1 ? ` and ${cards.length - 1} more join` : " joins",
  " your collection",
];

/** @param {number} points */
export const takenBack = (points) => `${counted(points, "point")} ${points === 1 ? "was" : "were"} taken back`;

let lost = 0;

/** Call it whenever the account has been read anew. */
export function announce() {
  const fresh = me && !me.banned ? takeNewSpecies(me) : [];
  if (fresh.length > 0) {
    notify([thumbnail(fresh[0].references), h("span", {}, joined(fresh))], "gold");
  }
  if (me && me.lost > lost) {
    notify(`${takenBack(me.lost - lost)}. Answers shows why.`);
  }
  lost = me?.lost ?? 0;
}
