// News, the ranking, and one's own species.

import { api, fetchMe, me } from "../api.js";
import { counted, dated, h, link, nameOf, p, row, show } from "../dom.js";
import { table } from "../parts/forms.js";
import { picture, specimen } from "../parts/pictures.js";

/** @param {News} entry */
function newsEntry({ label, vote, points, withdrawn, unread, time, pictures }) {
  const said = vote.map((taxon, place) => [place > 0 && " or ", nameOf(taxon)]);
  const verdict = withdrawn
    ? ["Open again: it may not be ", nameOf(label), " after all."]
    : [
        "It is ",
        nameOf(label),
        ". ",
        h("b", { class: points > 0 ? "good" : "bad" }, points > 0 ? `+${points}` : "No points"),
      ];
  return h(
    "article",
    { class: "panel news" },
    picture("Your picture", pictures),
    picture(label.name, label.references),
    h(
      "div",
      {},
      unread && h("b", {}, "New. "),
      verdict,
      h("br", {}),
      h("small", {}, "You said ", said, ". ", dated(time)),
    ),
  );
}

/** @type {View} */
export async function news(view) {
  /** @type {{news: News[]}} */
  const { news: entries } = await api("GET", "/news");
  if (entries.length === 0) {
    return show(
      view,
      "No news yet",
      p("When a picture that you named is settled, you will see here what it was."),
      row(link("Identify pictures", "#/identify", "primary")),
    );
  }
  show(view, "News", p("The latest of your pictures to be settled, each beside its species."), entries.map(newsEntry));
  await api("PUT", "/news/read", { id: entries[0].id });
  await fetchMe();
}

/** @type {View} */
export async function ranking(view) {
  /** @type {{ranking: Account[]}} */
  const { ranking: players } = await api("GET", "/ranking");
  const rows = players.map(({ id, rank, name, points, votes }) => [
    [`${rank}. `, h("bdi", {}, name), id === me?.id && h("b", {}, " (you)")],
    points,
    votes,
  ]);
  show(
    view,
    "Ranking",
    p(
      "A right quiz answer earns 10 points. An identification that is borne out earns 50, or 20 for the genus alone. Hesitating shares them.",
    ),
    me?.points
      ? p(`You are number ${me.rank}, with ${counted(me.points, "point")}.`)
      : row(link("Earn your first points", "#/train", "primary")),
    rows.length > 0 && table("Ranking", ["Player", "Points", "Pictures named"], rows),
  );
}

/** @type {View} */
export async function skills(view) {
  /** @type {{skills: Skill[]}} */
  const { skills: all } = await api("GET", "/skills");
  all.sort((a, b) => a.species.name.localeCompare(b.species.name));
  const tile = (/** @type {Skill} */ { species, right, answered }) =>
    specimen(species, `${+right.toFixed(1)} of ${+answered.toFixed(1)} right`);
  const section = (/** @type {string} */ title, /** @type {Skill[]} */ some) =>
    some.length > 0 && [h("h2", {}, `${title}: ${some.length}`), h("div", { class: "tiles" }, some.map(tile))];
  show(
    view,
    "Your species",
    p("You have mastered a species once you have met it three times and named it right four times in five."),
    row(link(all.length > 0 ? "Train some more" : "Learn your first species", "#/train", "primary")),
    section(
      "Mastered",
      all.filter(({ mastered }) => mastered),
    ),
    section(
      "Still learning",
      all.filter(({ mastered }) => !mastered),
    ),
  );
}
