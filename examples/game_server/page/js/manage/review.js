// For experts: the queue, and spot checks.

import { api } from "../api.js";
import { button, counted, h, link, notify, p, percent, row, show } from "../dom.js";
import { actions, Chooser } from "../parts/chooser.js";
import { board } from "../parts/pictures.js";
import { tiles } from "./browse.js";

/** The pictures that this expert has left for later, since the page was loaded. @type {number[]} */
const passed = [];

/** Opens the first picture of the queue that no other expert has open. @param {number[]} leaving */
export async function openNext(...leaving) {
  passed.push(...leaving);
  /** @type {{item: number | null}} */
  const { item } = await api("POST", "/queue/next", { passed: passed.slice(-50) });
  if (item === null) {
    passed.length = 0;
  }
  location.assign(item === null ? "#/queue" : `#/picture/${item}`);
}

/** @param {Precision} precision */
export function measured({ checked, right, undecided, low, high }) {
  const unsure = undecided > 0 ? ` and could not tell on ${undecided}` : "";
  return checked === 0
    ? "No spot check has measured how often validated labels are right. An audit has its own result, under Audit."
    : `Experts agreed with ${right} of ${checked} drawn at random${unsure}, so between ${percent(low)} and ${percent(high)} of validated labels are right, with 95% confidence.`;
}

/** @type {View} */
export async function queue(view) {
  /** @type {{items: Standing[], waiting: number}} */
  const { items, waiting } = await api("GET", "/queue");
  if (items.length === 0) {
    return show(
      view,
      waiting > 0 ? "No picture is free for you just now" : "No picture needs an expert",
      p(
        "Pictures come here when the players cannot settle them. Meanwhile, spot checks measure how often the settled ones are right.",
      ),
      row(link("Do a spot check", "#/check", "primary")),
    );
  }
  show(
    view,
    "The experts' queue",
    p(`The players could not settle ${counted(waiting, "picture")}. Those where your label is worth most come first.`),
    row(button("Start with the first", () => openNext(), { style: "primary" })),
    tiles(items),
  );
}

/** @type {View} */
export async function spotCheck(view) {
  /** @type {{task: Puzzle | null, waiting: number, precision: Precision}} */
  const { task, waiting, precision } = await api("POST", "/spot-check");
  if (!task) {
    return show(
      view,
      "Nothing to check",
      p("No validated picture is left to check. Come back when the players have settled some."),
      p(measured(precision)),
      row(
        link("Play", "#/identify", "primary"),
        button("Look again", () => spotCheck(view, "")),
      ),
    );
  }
  const send = async (/** @type {Naming | {unsure: true}} */ answer) => {
    /** @type {{claimed: Name | null, agreed: boolean | null}} */
    const { claimed, agreed } = await api("PUT", `/items/${task.item}/spot-check`, answer).finally(() =>
      spotCheck(view, ""),
    );
    notify(
      agreed
        ? "✓ That was its label."
        : `Its label was ${claimed?.name ?? "empty"}.${agreed === null ? "" : " Yours replaces it."}`,
    );
  };
  const chooser = new Chooser(task.suggestions, task.pictures, "Send", send);
  show(
    view,
    "Spot check",
    board(
      task.pictures,
      chooser.element,
      h(
        "p",
        { class: "faint" },
        "This picture was drawn at random, and its label is hidden. Your answers measure how often such labels are right, so there is no skipping. Name a genus if that is all you can tell.",
      ),
      p(waiting > 0 ? `The audit has ${counted(waiting, "picture")} to go.` : measured(precision)),
      actions(
        chooser.send,
        chooser.searchButton("Search"),
        button("I cannot tell", () => send({ unsure: true })),
      ),
    ),
  );
}
