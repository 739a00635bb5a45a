// Training sessions, and practice on a task's cards.

import { api } from "../api.js";
import { button, h, link, notify, p } from "../dom.js";
import { icon } from "../parts/icons.js";
import { exit, interlude, tally } from "../parts/stage.js";
import { fetchSkills, skillTiles } from "./collection.js";
import { fullPoints, playQuiz } from "./quiz.js";

/** @param {HTMLElement} view @param {string} title @param {Quiz} quiz @param {Child} advice @param {HTMLElement[]} buttons The main one first. */
async function sumUp(view, title, { choices, questions }, advice, ...buttons) {
  const { skills } = await fetchSkills();
  const met = skills.filter(({ species }) => choices.some(({ id }) => id === species.id));
  const right = questions.filter(({ points }) => points === fullPoints).length;
  const partly = questions.filter(({ points }) => points > 0).length - right;
  /** @type {[string | number, string][]} */
  const figures = [
    [`${right} of ${questions.length}`, "right"],
    [partly, "partly right"],
    [`+${questions.reduce((sum, { points }) => sum + points, 0)}`, "points"],
    [met.filter(({ mastered }) => mastered).length, "mastered"],
  ];
  buttons[0].classList.add("primary");
  buttons[0].setAttribute("aria-keyshortcuts", "Enter");
  interlude(view, "star", title, [tally(figures.filter(([number]) => number !== 0)), advice], buttons);
  view.firstElementChild?.append(h("h2", {}, "The species of this quiz"), skillTiles(met));
}

/** @param {Session} session */
const openQuiz = ({ quizzes }) => quizzes.findIndex(({ questions }) => questions.some(({ answered }) => !answered));

/** @type {View} */
export async function train(view) {
  /** @returns {Promise<{session: Session | null, reason?: string}>} */
  const ask = () => api("POST", "/training");
  const restart = () => train(view, "");
  const { session, reason } = await ask();
  if (reason === "paused") {
    return interlude(
      view,
      "clock",
      "The game is paused",
      p("The pictures are not ready just now."),
      button("Look again", restart, { style: "primary" }),
    );
  }
  if (!session) {
    const text = p(
      "Quizzes teach the species of the pictures that still need a name. There is nothing to learn just now.",
    );
    return interlude(
      view,
      "check",
      "Nothing to train on",
      text,
      link("See if there are pictures for you", "#/identify", "primary"),
    );
  }
  await playQuiz(view, session, openQuiz(session), {
    fetch: async () => (await ask()).session,
    exit: exit("Leave the quiz", "#/home"),
    restart,
    done: async (played, number, last) => {
      /** @type {{task: Puzzle | null}} */
      const { task } = await api("POST", "/task");
      const more = button(openQuiz(played) < 0 ? "Train some more" : "Next quiz", restart);
      const advice = task ? "There are pictures that you can help with." : "Keep going, to earn pictures of your own.";
      const work = task ? [button("Identify pictures", () => location.assign("#/identify"))] : [];
      await sumUp(view, "Quiz done", played.quizzes[number], [last, p(advice)], ...work, more);
    },
  });
}

/** The argument is an item and the species of its cards, with commas between. @type {View} */
export async function practise(view, argument) {
  const [item, ...species] = argument.split(",").filter(Boolean).map(Number);
  const back = () => location.replace("#/identify");
  const fetch = async () =>
    /** @type {{session: Session | null}} */ (await api("POST", `/items/${item}/retraining`, { species })).session;
  const session = await fetch();
  if (!session) {
    notify("Practice takes two cards whose species have examples.");
    return back();
  }
  await playQuiz(view, session, openQuiz(session), {
    fetch,
    exit: link([icon("back"), "Back to the picture"], "#/identify", "chip"),
    restart: () => practise(view, argument),
    done: ({ quizzes }, number, last) =>
      sumUp(
        view,
        "Practice done",
        quizzes[number],
        [last, p("Now try the picture again.")],
        button("Back to the picture", back),
      ),
  });
}
