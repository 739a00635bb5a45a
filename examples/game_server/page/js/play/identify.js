// Naming the pictures that the campaign hands out.

import { api, me, Refusal, setMe } from "../api.js";
import { button, h, link, notify, p, row, show } from "../dom.js";
import { actions, Chooser } from "../parts/chooser.js";
import { board } from "../parts/pictures.js";
import { playQuiz } from "./train.js";

/** By the reason why there is no task: a title, and what to do. @type {Record<string, [string, string]>} */
const waits = {
  paused: ["The game is paused", "The pictures are not ready just now. Nothing is lost; look again soon."],
  train_first: ["Train first", "You get pictures of the species that you know. A quiz takes a minute or two."],
  everything_leased: [
    "Others have the pictures just now",
    "Some may come free in a few minutes. Meanwhile you can learn more species.",
  ],
  all_seen: [
    "You have seen them all",
    "Every picture that still needs a name has had your answer. Come back when there are new ones.",
  ],
  nothing_open: [
    "Every picture has been dealt with",
    "Thank you! See how your answers fared, and come back when there are new pictures.",
  ],
};

/** @param {HTMLElement} view @param {string} reason */
function explainWait(view, reason) {
  const [title, advice] = waits[reason] ?? waits.all_seen;
  const again = button("Look again", () => identify(view, ""));
  const trains = reason === "train_first" || reason === "everything_leased";
  show(
    view,
    title,
    p(advice),
    row(
      trains ? link("Start training", "#/train", "primary") : link("See your news", "#/news", "primary"),
      reason !== "train_first" && again,
    ),
  );
}

/** @type {View} */
export async function identify(view) {
  /** @type {{task: Puzzle | null, reason: string}} */
  const { task, reason } = await api("POST", "/task");
  if (!task) {
    return explainWait(view, reason);
  }
  const path = `/items/${task.item}`;
  const next = () => identify(view, "");
  const vote = async (/** @type {Naming} */ answer) => {
    try {
      /** @type {{account: Account}} */
      const { account } = await api("PUT", `${path}/vote`, {
        ...answer,
        offered: task.suggestions.map(({ id }) => id),
      });
      const gain = account.points - (me?.points ?? 0);
      notify(gain > 0 ? `✓ Borne out: +${gain}` : "Sent. You will have news once it is settled.");
      setMe(account);
    } catch (error) {
      if (error instanceof Refusal && (error.status === 409 || error.status === 404)) {
        await next();
      }
      throw error;
    }
    await next();
  };
  const retrain = async () => {
    /** @type {{session: Session | null}} */
    const { session } = await api("POST", `${path}/retraining`);
    return session ? playQuiz(view, session, 0, next) : notify("There are no examples to practise on.");
  };
  const chooser = new Chooser(task.suggestions, "Send", vote).widen(task.suggestions);
  const hint =
    task.suggestions.length > 0
      ? "Pick a species, or several if you hesitate. The right one may not be among these."
      : "Search for its name. Pick several if you hesitate.";
  show(
    view,
    "Name this picture",
    board(
      task.pictures,
      chooser.element,
      h("p", { class: "faint" }, hint),
      actions(
        chooser.send,
        button("Skip", () => api("POST", `${path}/skip`).then(next), { key: "s" }),
        button("Practise these first", retrain, { key: "p" }),
      ),
    ),
  );
}
