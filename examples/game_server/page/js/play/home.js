// The player's day: where to start, and what it came to.

import { api, me } from "../api.js";
import { bar, counted, h, heading, link, p, percent, present } from "../dom.js";
import { icon } from "../parts/icons.js";
import { thumbnail } from "../parts/pictures.js";
import { interlude, tally } from "../parts/stage.js";
import { takenBack } from "./announce.js";
import { entry, markRead } from "./answers.js";

const midnight = () => Math.floor(new Date().setHours(0, 0, 0, 0) / 1000);

/** @returns {Promise<Overview>} */
export const fetchOverview = () => api("GET", `/overview?midnight=${midnight()}`);

/** @param {Day} day */
function goalPanel({ goal, votes, streak }) {
  const ring = h("div", { class: "ring", "aria-hidden": "true" }, h("b", {}, votes >= goal ? icon("check") : votes));
  ring.style.setProperty("--share", String(Math.min(votes / goal, 1)));
  return h(
    "section",
    { class: "panel goal" },
    ring,
    h(
      "div",
      {},
      h("h2", {}, votes >= goal ? "Today's goal is met" : "Today's goal"),
      p(votes >= goal ? `${counted(votes, "picture")} named` : `${votes} of ${goal} pictures named`),
    ),
    streak > 0 && h("p", { class: "streak" }, icon("flame"), h("b", {}, counted(streak, "day")), " in a row"),
  );
}

/** @param {Overview} overview */
function projectPanel({ settled, pictures, helped }) {
  return h(
    "section",
    { class: "panel" },
    h("h2", { class: "ends" }, "The project ", h("span", {}, percent(settled / (pictures || 1)))),
    bar(settled, pictures, "Pictures with a name"),
    p(
      `${settled.toLocaleString("en")} of ${counted(pictures, "picture")} have a name.`,
      helped > 0 && ` You helped with ${helped.toLocaleString("en")}.`,
    ),
  );
}

/** @param {string} href @param {Parameters<typeof icon>[0]} sign @param {string} figure @param {string} name */
const shortcut = (href, sign, figure, name) =>
  h("a", { class: "panel", href }, icon(sign), h("b", {}, figure), " ", name);

/** @type {View} */
export async function home(view) {
  const overview = await fetchOverview();
  if (!me) {
    return;
  }
  const isNew = me.quiz_answers + me.votes === 0;
  present(
    view,
    h(
      "div",
      { class: "home" },
      h(
        "section",
        { class: "hero" },
        h(
          "div",
          { class: "mosaic" },
          overview.showcase.map((src, place) => (place > 0 ? thumbnail([src]) : h("img", { src, alt: "" }))),
        ),
        h(
          "div",
          {},
          heading(isNew ? "Welcome, " : "Hello, ", h("bdi", {}, me.name)),
          p(
            isNew
              ? "Take a short quiz, and get pictures to name."
              : `${counted(overview.pictures - overview.settled, "picture")} still to be named.`,
          ),
          isNew
            ? link("Learn your first species", "#/train", "sunny")
            : link("Identify pictures", "#/identify", "sunny"),
        ),
      ),
      me.lost > 0 && h("a", { class: "panel warning", href: "#/news/unread" }, `${takenBack(me.lost)}. See why`),
      goalPanel(overview.today),
      projectPanel(overview),
      h(
        "div",
        { class: "shortcuts" },
        shortcut("#/news", "answers", String(me.updates), me.updates === 1 ? "update" : "updates"),
        shortcut("#/skills", "star", `${overview.mastered} of ${overview.species}`, "species"),
        shortcut("#/ranking", "ranking", me.points > 0 ? `No. ${me.rank}` : "–", "in the ranking"),
      ),
    ),
  );
}

/** What today's answers have come to. @type {View} */
export async function summary(view) {
  /** @type {[Overview, PastVotes]} */
  const [overview, { news }] = await Promise.all([fetchOverview(), api("GET", `/history?since=${midnight()}`)]);
  const { votes, goal, points, streak } = overview.today;
  interlude(
    view,
    votes >= goal ? "flame" : "check",
    votes >= goal ? "Today's goal is met" : "Your day so far",
    tally([
      [votes, votes === 1 ? "picture" : "pictures"],
      [`+${points}`, "points so far"],
      votes >= goal ? [streak, streak === 1 ? "day in a row" : "days in a row"] : [goal - votes, "to your goal"],
    ]),
    link("Keep going", "#/identify", "primary"),
    link("Done for now", "#/home"),
  );
  const shown = news.slice(0, goal);
  view.firstElementChild?.append(projectPanel(overview), h("div", { class: "entries" }, shown.map(entry)));
  await markRead(shown);
}
