// Naming the pictures that the campaign hands out.

import { api, Refusal, setMe } from "../api.js";
import { button, h, link, nameOf, notify, p } from "../dom.js";
import { Chooser } from "../parts/chooser.js";
import { icon } from "../parts/icons.js";
import { thumbnail } from "../parts/pictures.js";
import { exit, interlude, meter, receipt, stage } from "../parts/stage.js";
import { compare } from "../parts/zoom.js";
import { fateOf, markRead, said } from "./answers.js";
import { fetchOverview } from "./home.js";

/** By the reason why there is no task: a title, and what to do. @type {Record<string, [string, string]>} */
const waits = {
  paused: ["The game is paused", "The pictures are not ready just now. Nothing is lost; look again soon."],
  train_first: ["Train first", "Learn a few species, and then help to name them. A quiz takes a minute or two."],
  everything_leased: [
    "Others have the pictures just now",
    "Some may come free in a few minutes. Meanwhile you can learn more species.",
  ],
  all_seen: [
    "You have seen them all",
    "You have answered or passed every picture that still needs a name. Come back when there are new ones.",
  ],
  nothing_open: [
    "Every picture has been dealt with",
    "Thank you! See how your answers fared, and come back when there are new pictures.",
  ],
};

/** The player's last answer, and what has become of it. @param {News} news */
function lastAnswer(news) {
  const { item, fate, label, points, pictures, can_undo } = news;
  const truth = fate === "validated" && points === 0 ? label : null;
  return receipt(
    "",
    fate !== "removed" && thumbnail(pictures),
    h("span", { class: "said" }, truth ? ["It was ", nameOf(truth)] : said(news)),
    fateOf(news),
    can_undo && link([icon("undo"), "Undo"], `#/change/${item}`, "chip"),
    truth && button("Why?", () => compare(truth, pictures), { style: "chip" }),
  );
}

/** @param {HTMLElement} view @param {string} reason @param {Day} today */
function explainWait(view, reason, { last }) {
  const [title, advice] = waits[reason] ?? waits.all_seen;
  const trains = reason === "train_first" || reason === "everything_leased";
  interlude(
    view,
    trains ? "train" : reason === "paused" ? "clock" : "check",
    title,
    [p(advice), last && lastAnswer(last)],
    trains
      ? link("Start training", "#/train", "primary")
      : link("See your answers", last ? "#/summary" : "#/news", "primary"),
    reason !== "train_first" && button("Look again", () => identify(view, "")),
  );
}

/** A task's cards, which send a vote and then call next(). @param {Puzzle} task @param {() => unknown} next */
function ballot({ item, pictures, suggestions, scored }, next) {
  const vote = async (/** @type {Naming} */ answer) => {
    try {
      /** @type {{account: Account}} */
      const { account } = await api("PUT", `/items/${item}/vote`, {
        ...answer,
        offered: suggestions.map(({ id }) => id),
      });
      setMe(account);
    } catch (error) {
      if (error instanceof Refusal && (error.status === 409 || error.status === 404)) {
        await next();
      }
      throw error;
    }
    await next();
  };
  const chooser = new Chooser(suggestions, pictures, "Send", vote);
  const hint = scored
    ? "Pick the best match, or search if none fits."
    : "Pick a species that you know, or look in the gallery.";
  const search = chooser.searchButton(scored ? "Search" : "Gallery", "tool");
  return { chooser, search, parts: { aside: chooser.severalButton(), hint, cards: chooser.element } };
}

/** @param {HTMLElement} view @param {number} before How many pictures they had named today at the last task. */
async function nextTask(view, before) {
  const { today } = await fetchOverview();
  if (!view.isConnected) {
    return;
  }
  if (before < today.goal && today.votes >= today.goal) {
    return location.assign("#/summary");
  }
  /** @type {{task: Puzzle | null, reason: string}} */
  const { task, reason } = await api("POST", "/task");
  if (!task) {
    return explainWait(view, reason, today);
  }
  const { goal, votes, last } = today;
  const next = () => nextTask(view, votes);
  const { chooser, search, parts } = ballot(task, next);
  const practise = () => location.assign(`#/practise/${task.item},${chooser.species.slice(0, 50)}`);
  const skip = () => api("POST", `/items/${task.item}/skip`).then(next);
  stage(view, task.pictures, {
    ...parts,
    meter: meter(
      exit("Finish", votes > 0 ? "#/summary" : "#/home"),
      votes,
      goal,
      votes < goal ? `${votes} of ${goal} today` : `${votes} today`,
    ),
    receipt: last ? lastAnswer(last) : receipt("faint", "This picture needs a name. Tap it to zoom."),
    title: "Name this picture",
    actions: [
      search,
      button([icon("train"), "Practise"], practise, { style: "tool" }),
      button([icon("skip"), task.scored ? "Skip" : "Not one that I know"], skip, { style: "tool", key: "Delete" }),
      chooser.send,
    ],
  });
  // A loss stays unread until they have seen its reason under Answers.
  await markRead(last?.lost === 0 ? [last] : []);
}

/** @type {View} */
export const identify = (view) => nextTask(view, Infinity);

/** Opens an earlier picture again, to change the answer or take it back. @type {View} */
export async function change(view, item) {
  const path = `/items/${Number(item)}/vote`;
  /** @type {{task: Puzzle, news: News}} */
  const { task, news } = await api("GET", path);
  const next = () => location.replace("#/identify");
  if (!news.can_undo) {
    const text = p("You have been told how it fared, so it can no longer be changed.");
    return interlude(
      view,
      "check",
      "This answer stands",
      [text, lastAnswer(news)],
      button("Go on", next, { style: "primary" }),
    );
  }
  const withdraw = async () => {
    /** @type {{account: Account}} */
    const { account } = await api("DELETE", path);
    setMe(account);
    notify("Your answer is taken back.");
    next();
  };
  if (!news.can_change) {
    const text = p("It can no longer be changed, but you can take it back with its points.");
    const buttons = [button("Keep it", next, { style: "primary" }), button("Take it back", withdraw)];
    return interlude(view, "undo", "Was this a slip?", [text, lastAnswer({ ...news, can_undo: false })], buttons);
  }
  const { chooser, search, parts } = ballot(task, next);
  stage(view, task.pictures, {
    ...parts,
    meter: meter(exit("Keep my answer", "#/identify")),
    receipt: receipt("", h("span", { class: "said" }, "You said ", said(news)), fateOf(news)),
    title: "Change your answer",
    actions: [
      search,
      button([icon("undo"), "Take it back"], withdraw, { style: "tool" }),
      button([icon("check"), "Keep it"], next, { style: "tool" }),
      chooser.send,
    ],
  });
}
