// The species that the player has mastered, and those that they are learning.

import { api } from "../api.js";
import { bar, h, link, p, row, show } from "../dom.js";
import { icon } from "../parts/icons.js";
import { specimen } from "../parts/pictures.js";

/** @returns {Promise<{skills: Skill[], species: number}>} */
export const fetchSkills = () => api("GET", "/skills");

/** @param {Skill[]} skills */
export function skillTiles(skills) {
  const tile = (/** @type {Skill} */ { species, right, answered, mastered }) =>
    specimen(
      species,
      mastered
        ? h("span", { class: "seal", role: "img", "aria-label": "Mastered" }, icon("star"))
        : h("small", {}, `${Math.floor(right)} of ${Math.round(answered)} right`),
    );
  return h(
    "div",
    { class: "matches" },
    [...skills].sort((a, b) => a.species.name.localeCompare(b.species.name)).map(tile),
  );
}

/** @type {View} */
export async function collection(view) {
  const { skills, species } = await fetchSkills();
  const [known, learning] = [true, false].map((is) => skills.filter(({ mastered }) => mastered === is));
  const section = (/** @type {string} */ title, /** @type {Skill[]} */ some) =>
    some.length > 0 && [h("h2", {}, title), skillTiles(some)];
  show(
    view,
    "Your collection",
    h(
      "div",
      { class: "panel gold" },
      p(h("b", {}, `${known.length} of ${species} species mastered`)),
      bar(known.length, species, "Species mastered"),
      h(
        "p",
        { class: "faint" },
        "A species joins your collection after four right answers. Each mistake takes four more.",
      ),
      row(link(skills.length > 0 ? "Learn more species" : "Learn your first species", "#/train", "primary")),
    ),
    section("Mastered", known),
    section("Still learning", learning),
  );
}
