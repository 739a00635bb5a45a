// How far the project has come: in all, by species, and where people go wrong.

import { api } from "../api.js";
import { counted, dated, h, link, nameOf, p, panel, percent, row, show } from "../dom.js";
import { longTable } from "../parts/forms.js";
import { specimen } from "../parts/pictures.js";
import { picturesOf } from "./browse.js";
import { measured } from "./review.js";

/** @param {Counts} items */
const settled = (items) => items.validated + items.validated_group + items.known;

/** @param {string} tag @param {Record<string, string>} attributes */
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}

/** @param {Moment[]} history */
function chart(history) {
  const [first, last] = [history[0], history[history.length - 1]];
  const most = Math.max(1, ...history.flatMap((moment) => [moment.open, moment.settled, moment.needs_expert]));
  const label = `Settled pictures went from ${first.settled} to ${last.settled}`;
  const plot = svg("svg", {
    class: "chart",
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": label,
  });
  for (const [count, style] of /** @type {const} */ ([
    ["open", "faint"],
    ["needs_expert", "bad"],
    ["settled", "good"],
  ])) {
    const points = history.map(
      (moment) => `${(moment.time - first.time) / (last.time - first.time)},${1 - moment[count] / most}`,
    );
    plot.append(svg("polyline", { class: style, points: points.join(" ") }));
  }
  const when = (/** @type {Moment} */ { time }) => h("small", {}, dated(time));
  return [
    row(
      h("span", { class: "good" }, "━ Settled"),
      h("span", { class: "faint" }, "╍ Open"),
      h("span", { class: "bad" }, "┈ Need an expert"),
    ),
    h("small", {}, counted(most, "picture")),
    plot,
    h("div", { class: "row ends" }, when(first), when(last)),
  ];
}

/** @param {ProjectProgress} progress */
function precision({ precision: checks, threshold }) {
  return panel(
    "Measured precision",
    p(
      `A label is validated when the model is ${percent(threshold)} sure, and opens again if it falls well below that. `,
      measured(checks),
    ),
    row(link("Do a spot check", "#/check"), link("Audit for a paper", "#/audit")),
  );
}

/** @type {View} */
export async function progress(view) {
  /** @type {ProjectProgress} */
  const now = await api("GET", "/progress");
  const figures = {
    "Settled pictures": settled(now.items),
    "Open pictures": now.items.open,
    "Need an expert": now.items.needs_expert,
    Players: now.players,
    Votes: now.votes,
    "Quiz answers": now.quiz_answers,
  };
  const history = [...now.history, { time: Date.now() / 1000, ...now.items, settled: settled(now.items) }];
  show(
    view,
    "Progress",
    now.warnings.map((text) => h("p", { class: "warning" }, text)),
    h(
      "div",
      { class: "figures" },
      Object.entries(figures).map(([name, count]) =>
        h("div", { class: "panel" }, h("b", {}, count.toLocaleString("en")), name),
      ),
    ),
    panel(
      "Over time",
      now.history.length > 0 && now.votes > 0
        ? chart(history)
        : p("The chart starts with the first votes. Give your players this page's address."),
    ),
    precision(now),
  );
}

/** @type {View} */
export async function bySpecies(view) {
  /** @type {{species: SpeciesProgress[]}} */
  const { species } = await api("GET", "/species");
  species.sort((a, b) => b.items.open + b.items.needs_expert - a.items.open - a.items.needs_expert);
  show(
    view,
    "By species",
    p(
      "Pictures count under their likeliest species, and those with most left to do come first. Examples are the pictures that quizzes can ask about; add some where they are few. Trained players know the species well enough to be given it.",
    ),
    longTable(
      "Species",
      ["Species", "Settled", "Open", "Need an expert", "Examples", "Trained players"],
      species,
      (entry) => entry.species.name,
      (entry) => [
        h("a", { href: picturesOf([entry.species]) }, nameOf(entry.species)),
        settled(entry.items),
        entry.items.open,
        entry.items.needs_expert,
        entry.examples,
        entry.qualified,
      ],
    ),
  );
}

/** @type {View} */
export async function confusions(view) {
  /** @type {{confusions: {species: Card[], count: number}[]}} */
  const { confusions: pairs } = await api("GET", "/confusions");
  const pair = (/** @type {typeof pairs[0]} */ { species, count }) =>
    panel(
      `Confused ${counted(Math.max(1, Math.round(count)), "time")}`,
      h(
        "div",
        { class: "beside" },
        species.map((card) => specimen(card)),
      ),
      row(link("See their pictures", picturesOf(species))),
    );
  show(
    view,
    "The most confused pairs",
    p(
      pairs.length > 0
        ? "From quiz answers and votes. A pair at the top may need better examples, or may be one species under two names."
        : "Nobody has confused two species yet. Come back after some play.",
    ),
    h("div", { class: "columns" }, pairs.map(pair)),
  );
}
