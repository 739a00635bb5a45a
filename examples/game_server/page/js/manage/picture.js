// One picture: why it has its label, and an expert's say.

import { api, me, Refusal } from "../api.js";
import { button, h, nameOf, notify, p, panel, percent, show } from "../dom.js";
import { actions, Chooser } from "../parts/chooser.js";
import { confirmFirst, table } from "../parts/forms.js";
import { board } from "../parts/pictures.js";
import { statuses } from "./browse.js";
import { logTable } from "./log.js";
import { openNext } from "./review.js";

/** @param {Explanation} why */
function explanation({ expert, winner, runner_up, classified, prior, votes, adjustment, log_odds }) {
  const effect = (/** @type {number} */ logOdds) => {
    const factor = Math.exp(Math.abs(logOdds)).toLocaleString("en", { maximumSignificantDigits: 2 });
    return factor === "1" ? "Neither way" : [`${factor} to 1 for `, nameOf(logOdds > 0 ? winner : runner_up)];
  };
  /** @type {Child[][]} */
  const rows = [
    [classified ? "The classifier" : "How common each is", effect(prior)],
    ...votes.map((vote) => [[h("bdi", {}, vote.player), " said ", nameOf(vote.answer)], effect(vote.log_odds)]),
    ...(Math.abs(adjustment) > 0.05 ? [["Caution, since all of these can be wrong together", effect(adjustment)]] : []),
    [h("b", {}, expert ? "Together, without the expert" : "Together"), h("b", {}, effect(log_odds))],
  ];
  return panel(
    "Why",
    expert && p("An expert named it ", nameOf(expert), ", which holds against all other witnesses."),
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
  /** @type {{held_by: string | null}} */
  const { held_by } = await api("POST", `${path}/hold`);
  /** @type {{standing: Standing, candidates: {species: Card, probability: number}[], explanation: Explanation | null, log: Action[]}} */
  const { standing, candidates, explanation: why, log } = await api("GET", path);
  const queued = standing.status === "needs_expert";
  const change = async (/** @type {string} */ method, /** @type {string} */ what, /** @type {Naming} */ answer) => {
    try {
      await api(method, `${path}/${what}`, { ...answer, version: standing.version });
    } catch (error) {
      if (error instanceof Refusal && error.status === 409) {
        await onePicture(view, item); // It shows what the other expert did.
      }
      throw error;
    }
    notify(what === "label" ? "Saved." : "Sent back. It returns to the queue if no player is left to take it.");
    return queued ? openNext(standing.item) : onePicture(view, item);
  };
  const label = (/** @type {Naming} */ answer) => change("PUT", "label", answer);
  const remove = () =>
    confirmFirst("Remove the picture", "Its votes and its label are deleted, and it cannot come back.", () =>
      api("DELETE", path).then(() => location.assign("#/pictures")),
    );
  const cards = candidates.map(({ species }) => species);
  const chooser = new Chooser(cards, standing.pictures, queued ? "Save and next" : "Set the label", label);
  const odds = candidates
    .filter(({ probability }) => probability >= 0.005)
    .map(({ species, probability }, place) => [place > 0 && ", ", nameOf(species), ` ${percent(probability)}`]);
  show(
    view,
    standing.file,
    board(
      standing.pictures,
      held_by && h("p", { class: "warning" }, h("bdi", {}, held_by), " has this picture open."),
      standing.gone && h("p", { class: "warning" }, "It is gone from the folder, and is given to nobody."),
      p(h("b", {}, `${statuses[standing.status]}. `), odds),
      standing.taxon?.kind === "group" && p("It is surely some ", nameOf(standing.taxon), "."),
      chooser.element,
      actions(
        chooser.send,
        chooser.searchButton("Search"),
        queued && button("Later", () => openNext(standing.item)),
        queued && button("Back to the players", () => change("POST", "resume", {})),
        standing.by_expert && button("Withdraw it", () => label({})),
        me?.role === "admin" && button("Remove", remove, { style: "danger" }),
      ),
      why && explanation(why),
      log.length > 0 && panel("What experts did", logTable(log)),
    ),
  );
}
