// The audit: drawing its rounds, and the results that can go into a paper.

import { api } from "../api.js";
import { button, counted, h, link, p, panel, row, show } from "../dom.js";
import { confirmFirst, form, input, select } from "../parts/forms.js";

/**
 * @typedef {object} AuditStanding
 * @property {number} drawn
 * @property {number} waiting
 * @property {number | null} precision
 * @property {boolean} has_intervals
 * @property {{labels: number, sentence: string, advice: string, more_labels: number} | null} claim
 */

/** @param {AuditStanding} standing @param {() => unknown} again */
function roundPanel({ drawn, waiting, precision, claim }, again) {
  const end = () =>
    confirmFirst("Start over", "The claim and the intervals are lost. The experts' labels stay.", () =>
      api("DELETE", "/audit").then(again),
    );
  const startOver = drawn > 0 && button("Start over", end);
  if (waiting > 0) {
    return panel(
      "A round is under way",
      p(`The experts have yet to name ${counted(waiting, "picture")}. They get those as spot checks.`),
      row(link("Name them", "#/check", "primary"), startOver),
    );
  }
  const draw = async (/** @type {Record<string, string>} */ { aim, percent, size }) => {
    await api("POST", "/audit", {
      size: Number(size),
      counts: aim !== "precision",
      ...(aim !== "counts" && { precision: precision ?? Number(percent) / 100 }),
    });
    await again();
  };
  const aims = { precision: "A precision", counts: "Counts of species", both: "Both" };
  return panel(
    drawn > 0 ? "Draw another round" : "Draw an audit",
    p("Experts name random pictures without seeing their labels. Draw it once the players have nearly finished."),
    form(
      [
        select("What you want to publish", "aim", aims),
        precision === null &&
          input("The precision, in percent", {
            name: "percent",
            type: "number",
            min: 50,
            max: 99.9,
            step: 0.1,
            value: 95,
          }),
        input("Pictures to draw", { name: "size", type: "number", min: 1, value: claim?.more_labels || 300 }),
      ],
      "Draw",
      draw,
    ),
    startOver && row(startOver),
  );
}

/** @type {View} */
export async function audit(view) {
  /** @type {AuditStanding} */
  const standing = await api("GET", "/audit");
  const { claim, waiting, has_intervals } = standing;
  const labels = panel(
    "Precision",
    claim && (claim.labels > 0 || waiting === 0)
      ? [p(h("b", {}, claim.sentence)), waiting === 0 && p(claim.advice)]
      : p("No audit has measured it yet, so the labels' probabilities are only modelled."),
    claim && claim.labels > 0 && row(link("Those labels", "/api/export/audited-labels.csv")),
  );
  const counts = panel(
    "Counts",
    p(
      has_intervals
        ? "Each species and group has a count that the audit has corrected, with a 95% interval."
        : "They are only modelled. Intervals take a round that is drawn for counts, with few pictures added since.",
    ),
    row(link("Counts", "/api/export/counts.csv")),
  );
  show(
    view,
    "Audit",
    h(
      "div",
      { class: "columns" },
      roundPanel(standing, () => audit(view, "")),
      labels,
      counts,
    ),
  );
}
