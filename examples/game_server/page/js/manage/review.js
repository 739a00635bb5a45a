// For experts: the queue, all pictures, and spot checks.

import { api } from "../api.js";
import { button, counted, h, link, nameOf, notify, p, percent, row, show } from "../dom.js";
import { actions, Chooser } from "../parts/chooser.js";
import { form, select } from "../parts/forms.js";
import { board } from "../parts/pictures.js";

/** @type {Record<Status, string>} */
export const statuses = {
  open: "Open",
  validated: "Validated",
  validated_group: "Genus only",
  needs_expert: "Needs an expert",
  known: "Labelled by an expert",
};

/** @param {Standing[]} items */
function tiles(items) {
  const tile = (/** @type {Standing} */ { item, picture, file, label, probability, status, voters }) =>
    h(
      "a",
      { class: "tile", href: `#/picture/${item}` },
      h("img", { src: picture, alt: "", loading: "lazy" }),
      label ? [nameOf(label), ` ${percent(probability)}`] : "No clue yet",
      h("small", {}, `${statuses[status]}, ${counted(voters, "vote")}`),
      h("small", {}, file),
    );
  return h("div", { class: "tiles" }, items.map(tile));
}

/** @type {View} */
export async function queue(view) {
  /** @type {{items: Standing[], waiting: number}} */
  const { items, waiting } = await api("GET", "/queue");
  if (items.length === 0) {
    return show(
      view,
      "No picture needs an expert",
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
    tiles(items),
  );
}

/** @param {HTMLElement} view @param {string} argument The query, as the API takes it. */
export async function pictures(view, argument) {
  const query = new URLSearchParams(argument);
  const status = query.get("status") ?? "";
  /** @type {{items: Standing[], next: string | null}} */
  const { items, next } = await api("GET", `/items?${query}`);
  const address = (/** @type {Record<string, string>} */ values) => `#/pictures/${new URLSearchParams(values)}`;
  const from = h("label", {}, "From the file name", h("input", { name: "from", value: query.get("from") ?? "" }));
  const fields = h("div", { class: "columns" }, select("Status", "status", { "": "Any", ...statuses }, status), from);
  show(
    view,
    "Pictures",
    form([fields], "Show", (values) => location.assign(address(values)), ""),
    p(
      items.length > 0
        ? "Open one to see why it has its label, or to correct it."
        : `None is like that${next ? " among these files. Look further on" : ". Try another status"}.`,
    ),
    tiles(items),
    next !== null && row(link("Further pictures", address({ status, from: next }))),
  );
}

/** @type {View} */
export async function spotCheck(view) {
  /** @type {{task: Puzzle | null}} */
  const { task } = await api("POST", "/spot-check");
  if (!task) {
    return show(
      view,
      "Nothing to check",
      p("No validated picture is left to check. Come back when the players have settled some."),
      row(
        link("Play", "#/identify", "primary"),
        button("Look again", () => spotCheck(view, "")),
      ),
    );
  }
  const send = async (/** @type {Naming} */ answer) => {
    /** @type {{claimed: Name, agreed: boolean}} */
    const { claimed, agreed } = await api("PUT", `/items/${task.item}/spot-check`, answer).finally(() =>
      spotCheck(view, ""),
    );
    notify(agreed ? "✓ That was its label." : `Its label was ${claimed.name}. Yours replaces it.`);
  };
  const chooser = new Chooser(task.suggestions, "Send", send).widen(task.suggestions, false);
  chooser.mode = "one";
  show(
    view,
    "Spot check",
    board(
      task.picture,
      chooser.element,
      h(
        "p",
        { class: "faint" },
        "This validated picture was drawn at random, and its label is hidden. Your answers measure how often such labels are right, so there is no skipping.",
      ),
      actions(chooser.send),
    ),
  );
}
