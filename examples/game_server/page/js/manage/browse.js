// For experts: all pictures, by name, species and status.

import { api } from "../api.js";
import { button, counted, h, link, nameOf, p, percent, row, show } from "../dom.js";
import { form, select } from "../parts/forms.js";
import { thumbnail } from "../parts/pictures.js";
import { searchBox } from "../parts/search.js";

/** @type {Record<Status, string>} */
export const statuses = {
  open: "Open",
  validated: "Validated",
  validated_group: "Genus only",
  needs_expert: "Needs an expert",
  known: "Labelled by an expert",
};

/** The API's query, and the name of what it shows under `of`. @param {Record<string, string>} values */
const address = (values) => `#/pictures/${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;

/** The screen with the pictures of some species, or of one group. @param {Name[]} taxa */
export const picturesOf = (taxa, others = {}) =>
  address({
    ...others,
    [taxa[0].kind]: taxa.map(({ id }) => id).join(),
    of: taxa.map(({ name }) => name).join(" or "),
  });

/** @param {Standing[]} items */
export function tiles(items) {
  const tile = (/** @type {Standing} */ { item, pictures, file, label, probability, status, voters, gone }) =>
    h(
      "a",
      { class: "tile", href: `#/picture/${item}` },
      thumbnail(pictures),
      label ? [nameOf(label), ` ${percent(probability)}`] : "No clue yet",
      h("small", {}, `${gone ? "Gone" : statuses[status]}, ${counted(voters, "vote")}`),
      h("small", {}, file, pictures.length > 1 && `, ${pictures.length} photos`),
    );
  return h("div", { class: "tiles" }, items.map(tile));
}

/** @type {View} */
export async function pictures(view, argument) {
  const query = Object.fromEntries(new URLSearchParams(argument));
  const { q = "", status = "", of } = query;
  /** @type {{items: Standing[], next: string | null}} */
  const { items, next } = await api("GET", `/items?${new URLSearchParams(query)}`);
  const go = (/** @type {string} */ to) => location.assign(to);
  const fields = h(
    "div",
    { class: "columns" },
    h("label", {}, "Part of the file's name", h("input", { name: "q", value: q })),
    select("Status", "status", { "": "Any", ...statuses, gone: "Gone from the folder" }, status),
  );
  const chosen = of
    ? row(
        h("span", {}, "Likeliest species: ", h("span", { class: "species" }, of)),
        button("All species", () => go(address({ q, status }))),
      )
    : searchBox("Species or genus", (card) => go(picturesOf([card], { q, status })));
  show(
    view,
    "Pictures",
    chosen,
    form([fields], "Show", (values) => go(address({ ...query, ...values, from: "" })), ""),
    p(items.length > 0 ? "Open one to see why it has its label, or to correct it." : "No picture is like that."),
    tiles(items),
    next !== null && row(link("Further pictures", address({ ...query, from: next }))),
  );
}
