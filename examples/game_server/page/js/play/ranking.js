// The players with most points, and how points are earned.

import { api, me } from "../api.js";
import { counted, h, link, p, panel, row, show } from "../dom.js";

/** @type {View} */
export async function ranking(view) {
  /** @type {{ranking: Account[]}} */
  const { ranking: players } = await api("GET", "/ranking");
  const place = (/** @type {Account} */ { id, rank, name, points, votes }) =>
    h(
      "li",
      { class: id === me?.id ? "you" : "" },
      h("b", { class: rank <= 3 ? "rank medal" : "rank" }, rank),
      h("span", {}, h("bdi", {}, name), id === me?.id && " (you)", h("small", {}, counted(votes, "picture"))),
      h("b", {}, points.toLocaleString("en")),
    );
  const rules = [
    ["10", "A right answer in a quiz"],
    ["up to 20", "A picture that you name. The more often you have been right, the more you get."],
    ["twice that", "Other players agree. If they all disagree, it is taken back."],
    ["50", "The picture is validated as you said. This replaces the rest, and a wrong answer ends at 0."],
  ];
  show(
    view,
    "Ranking",
    me?.points
      ? p(`You are number ${me.rank}, with ${counted(me.points, "point")}.`)
      : row(link("Earn your first points", "#/train", "primary")),
    h(
      "div",
      { class: "columns" },
      players.length > 0 && h("ol", { class: "panel places" }, players.map(place)),
      panel(
        "How points are earned",
        h(
          "dl",
          { class: "rules" },
          rules.map(([points, rule]) => [h("dt", {}, points), h("dd", {}, rule)]),
        ),
        h("p", { class: "faint" }, "Picking several species shares the points, and a genus earns two fifths."),
      ),
    ),
  );
}
