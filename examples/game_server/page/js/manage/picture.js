// One picture: why it has its label, and an expert's say.

import { api, me } from "../api.js";
import { button, h, nameOf, notify, p, panel, percent, show } from "../dom.js";
import { actions, Chooser } from "../parts/chooser.js";
import { confirmFirst, table } from "../parts/forms.js";
import { board } from "../parts/pictures.js";
import { statuses } from "./review.js";

/** @param {Explanation} why */
function explanation({ winner, runner_up, classified, prior, votes, adjustment, log_odds }) {
  const effect = (/** @type {number} */ logOdds) => {
    const factor = Math.exp(Math.abs(logOdds)).toLocaleString("en", { maximumSignificantDigits: 2 });
    return factor === "1" ? "Neither way" : [`${factor} to 1 for `, nameOf(logOdds > 0 ? winner : runner_up)];
  };
  /** @type {Child[][]} */
  const rows = [
    [classified ? "The classifier" : "How common each is", effect(prior)],
    ...votes.map((vote) => [[h("bdi", {}, vote.player), " said ", nameOf(vote.answer)], effect(vote.log_odds)]),
    ...(Math.abs(adjustment) > 0.05 ? [["Caution, since all of these can be wrong together", effect(adjustment)]] : []),
    [h("b", {}, "Together"), h("b", {}, effect(log_odds))],
  ];
  return panel(
    "Why",
    p(
      "How each witness moves the odds of ",
      nameOf(winner),
      " against ",
      nameOf(runner_up),
      ". The odds multiply. A vote weighs more if its player has been right about these species.",
    ),
    table("Evidence", ["Witness", "Odds"], rows),
  );
}

/** @type {View} */
export async function onePicture(view, item) {
  const path = `/items/${Number(item)}`;
  /** @type {{standing: Standing, candidates: {species: Card, probability: number}[], explanation: Explanation | null}} */
  const { standing, candidates, explanation: why } = await api("GET", path);
  const label = async (/** @type {Naming} */ answer) => {
    await api("PUT", `${path}/label`, answer);
    notify("Saved.");
    return standing.status === "needs_expert" ? location.assign("#/queue") : onePicture(view, item);
  };
  const remove = () =>
    confirmFirst(
      "Remove the picture",
      "Its votes and its label are deleted, and it cannot come back under this file name.",
      () => api("DELETE", path).then(() => location.assign("#/pictures")),
    );
  const cards = candidates.map(({ species }) => species);
  const chooser = new Chooser(cards, "Set the label", label).widen(cards);
  chooser.mode = "one";
  const odds = candidates
    .filter(({ probability }) => probability >= 0.005)
    .map(({ species, probability }, place) => [place > 0 && ", ", nameOf(species), ` ${percent(probability)}`]);
  show(
    view,
    standing.file,
    board(
      standing.picture,
      p(h("b", {}, `${statuses[standing.status]}. `), odds),
      standing.taxon?.kind === "group" && p("It is surely some ", nameOf(standing.taxon), "."),
      chooser.element,
      actions(
        chooser.send,
        standing.by_expert && button("Withdraw it", () => label({})),
        me?.role === "admin" && button("Remove", remove, { style: "danger" }),
      ),
      why && explanation(why),
    ),
  );
}
