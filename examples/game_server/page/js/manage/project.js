// Exports, and changes to the whole project.

import { api } from "../api.js";
import { button, counted, fill, h, link, nameOf, p, panel, row, sentence, show } from "../dom.js";
import { confirmFirst, form, longTable, select } from "../parts/forms.js";
import { searchBox } from "../parts/search.js";
import { labelEffects } from "./log.js";

const outcome = () => h("div", { role: "status" });

function exportPanel() {
  return panel(
    "Export",
    p(
      "The whole project is a zip file with the labels and all that they rest on. The others are CSV files: each picture's label, the settled ones in Darwin Core, probabilities for training a classifier, every vote, and the open pictures by what more work on them is worth.",
    ),
    row(
      link("The whole project", "/api/export/project.zip"),
      link("Labels", "/api/export/labels.csv"),
      link("Darwin Core", "/api/export/identifications.csv"),
      link("Soft labels", "/api/export/soft-labels.csv"),
      link("Votes", "/api/export/votes.csv"),
      link("Queue", "/api/export/queue.csv"),
    ),
  );
}

function backupPanel() {
  return panel(
    "Back up",
    p(
      "A copy of the database, made while people play. It has every account's name and password hash, so keep it private. Back up the folder of pictures too.",
    ),
    row(link("Download a backup", "/api/backup")),
  );
}

async function leftOutPanel() {
  /** @type {{files: {file: string, reason: string}[]}} */
  const { files } = await api("GET", "/left-out");
  const cells = (/** @type {typeof files[0]} */ { file, reason }) => [file, sentence(reason)];
  return (
    files.length > 0 &&
    panel(
      `Left out: ${counted(files.length, "file")}`,
      longTable("Files left out", ["File", "Why"], files, ({ file }) => file, cells),
    )
  );
}

/** @param {HTMLElement} leftOut */
function scanPanel(leftOut) {
  const said = outcome();
  const scan = async () => {
    /** @type {{species: number, examples: number, items: number, notes: string[]}} */
    const { species, examples, items, notes } = await api("POST", "/scan");
    fill(
      said,
      p(`New: ${counted(items, "picture")}, ${counted(examples, "example")} and ${species} species.`),
      notes.map((note) => h("p", { class: "warning" }, note)),
    );
    fill(leftOut, await leftOutPanel());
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
    /** @type {{replaced: number, kept: number, lacking: number}} */
    const { replaced, kept, lacking } = await api("POST", "/classifier", values);
    fill(
      said,
      p(
        `New scores for ${counted(replaced, "picture")}. It was trained on ${kept}, and the file lacked ${lacking}; those keep the scores that they had.`,
      ),
    );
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
  const ask = async (/** @type {Card} */ from, /** @type {Card} */ into) => {
    /** @type {Effects} */
    const effects = await api("GET", `/species/${from.id}/merge?into=${into.id}`);
    confirmFirst(
      "Merge the species",
      `The examples, labels and ${counted(effects.votes, "vote")} of ${from.name} go to ${into.name}. ${labelEffects(effects)} This cannot be undone.`,
      () => merge(from, into),
    );
  };
  const choose = (/** @type {typeof pair} */ change) => {
    const { from, into } = (pair = { ...pair, ...change });
    fill(
      said,
      p(from ? nameOf(from) : "…", " becomes ", into ? nameOf(into) : "…"),
      from && into ? button("Merge", () => ask(from, into), { style: "danger" }) : null,
    );
  };
  return panel(
    "Merge two species",
    searchBox("The name that goes", (from) => choose({ from }), { groups: false }),
    searchBox("The name that stays", (into) => choose({ into }), { groups: false }),
    said,
  );
}

/** @type {View} */
export async function project(view) {
  const leftOut = h("div", {}, await leftOutPanel());
  show(
    view,
    "The project",
    h("div", { class: "columns" }, exportPanel(), backupPanel(), scanPanel(leftOut)),
    h("div", { class: "columns" }, classifierPanel(), mergePanel()),
    leftOut,
  );
}
