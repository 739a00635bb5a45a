// Exports, and changes to the whole project.

import { api } from "../api.js";
import { button, counted, fill, h, link, nameOf, p, panel, row, show } from "../dom.js";
import { confirmFirst, form, select } from "../parts/forms.js";
import { searchBox } from "../parts/search.js";

const outcome = () => h("div", { role: "status" });

function exportPanel() {
  return panel(
    "Export",
    p(
      "CSV files: each picture's label, the probabilities of its likely species for training a classifier, and every vote with what was on screen.",
    ),
    row(
      link("Labels", "/api/export/labels.csv"),
      link("Soft labels", "/api/export/soft-labels.csv"),
      link("Votes", "/api/export/votes.csv"),
    ),
  );
}

function scanPanel() {
  const said = outcome();
  const scan = async () => {
    /** @type {{species: number, examples: number, items: number, notes: string[]}} */
    const { species, examples, items, notes } = await api("POST", "/scan");
    fill(
      said,
      p(`New: ${counted(items, "picture")}, ${counted(examples, "example")} and ${species} species.`),
      notes.map((note) => h("p", { class: "warning" }, note)),
    );
  };
  return panel(
    "Add pictures",
    p("Put them in the project's folder on the server. It finds them by itself, usually within a minute."),
    row(button("Look now", scan)),
    said,
  );
}

function classifierPanel() {
  const said = outcome();
  const load = async (/** @type {object} */ values) => {
    /** @type {{replaced: number, kept: number}} */
    const { replaced, kept } = await api("POST", "/classifier", values);
    fill(said, p(`New scores for ${counted(replaced, "picture")}; ${kept} kept their own.`));
  };
  const trainedOn = {
    settled: "The settled pictures",
    listed: "Those in trained_on.csv",
    nothing: "None of these pictures",
  };
  return panel(
    "Load a retrained classifier",
    p(
      "First replace priors.csv in the project's folder. Pictures that it was trained on keep their old scores, so that it cannot confirm its own lessons. Play pauses while it loads.",
    ),
    form([select("It was trained on", "trained_on", trainedOn)], "Load priors.csv", load, ""),
    said,
  );
}

function mergePanel() {
  const said = outcome();
  /** @type {{from?: Card, into?: Card}} */
  let pair = {};
  const merge = async (/** @type {Card} */ from, /** @type {Card} */ into) => {
    await api("POST", `/species/${from.id}/merge`, { into: into.id });
    pair = {};
    fill(said, p(nameOf(from), " is now ", nameOf(into), "."));
  };
  const choose = (/** @type {typeof pair} */ change) => {
    const { from, into } = (pair = { ...pair, ...change });
    fill(
      said,
      p(from ? nameOf(from) : "…", " becomes ", into ? nameOf(into) : "…"),
      from && into
        ? button(
            "Merge",
            () =>
              confirmFirst(
                "Merge the species",
                `All votes, examples and labels of ${from.name} go to ${into.name}. This cannot be undone.`,
                () => merge(from, into),
              ),
            { style: "danger" },
          )
        : null,
    );
  };
  return panel(
    "Merge two species",
    searchBox("The name that goes", (from) => choose({ from }), false),
    searchBox("The name that stays", (into) => choose({ into }), false),
    said,
  );
}

/** @type {View} */
export async function project(view) {
  show(
    view,
    "The project",
    h("div", { class: "columns" }, exportPanel(), scanPanel()),
    h("div", { class: "columns" }, classifierPanel(), mergePanel()),
  );
}
