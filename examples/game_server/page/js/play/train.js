// Training sessions: a picture, a few species, and the right answer at once.

import { api, me, Refusal, setMe } from "../api.js";
import { button, h, link, notify, p, row, show } from "../dom.js";
import { actions, Chooser } from "../parts/chooser.js";
import { board, picture, specimen } from "../parts/pictures.js";

/** Shows the picture between its species and the one that it was taken for. @param {HTMLElement} view @param {string} source @param {Card} truth @param {Card[]} mistaken @param {() => unknown} next */
function compare(view, source, truth, mistaken, next) {
  const go = button("Next", next, { style: "primary" });
  show(
    view,
    `That was ${truth.name}`,
    p("What does it share with the species on its left, and not with yours?"),
    h(
      "div",
      { class: "beside" },
      specimen(truth, "✓ The right answer"),
      h("figure", {}, picture("The question", [source]), h("figcaption", {}, "The question")),
      mistaken.slice(0, 2).map((card) => specimen(card, "✗ Your answer")),
    ),
    row(go),
  );
  go.focus({ preventScroll: true });
  notify(`It was ${truth.name}.`);
}

/**
 * Asks a quiz's open questions, and then calls done(right, asked).
 * @param {HTMLElement} view @param {Session} session @param {number} number @param {(right: number, asked: number) => unknown} done
 */
export function playQuiz(view, session, number, done, right = 0, asked = 0) {
  const { choices, questions } = session.quizzes[number];
  const place = questions.findIndex(({ answered }) => !answered);
  if (place < 0) {
    return done(right, asked);
  }
  const source = questions[place].picture;
  const answer = async (/** @type {Naming} */ { species = [] }) => {
    /** @type {{truth: number, points: number, repeated: boolean}} */
    const { truth, points, repeated } = await api("POST", "/answers", {
      session: session.number,
      quiz: number,
      question: place,
      species,
    }).catch((error) => {
      if (error instanceof Refusal && error.status === 400) {
        dispatchEvent(new Event("hashchange")); // The session has ended elsewhere.
      }
      throw error;
    });
    questions[place].answered = true;
    setMe(me && { ...me, points: me.points + (repeated ? 0 : points) });
    const next = () => playQuiz(view, session, number, done, right + (species.includes(truth) ? 1 : 0), asked + 1);
    const [card] = choices.filter(({ id }) => id === truth);
    const mistaken = choices.filter(({ id }) => id !== truth && species.includes(id));
    if (mistaken.length > 0) {
      return compare(view, source, card, mistaken, next);
    }
    notify(`✓ ${card.name}: +${points}`);
    return next();
  };
  const chooser = new Chooser(choices, "Answer", answer);
  const hesitate = button("I hesitate between several", () => setHesitant(chooser.mode === "at once"), { key: "h" });
  const setHesitant = (/** @type {boolean} */ on) => {
    chooser.mode = on ? "several" : "at once";
    chooser.send.hidden = !on;
    hesitate.setAttribute("aria-pressed", String(on));
  };
  setHesitant(false);
  show(
    view,
    `Which species is this? ${place + 1} of ${questions.length}`,
    h("progress", { max: questions.length, value: place, "aria-label": "Questions answered" }),
    board([source], chooser.element, actions(chooser.send, hesitate)),
  );
  new Image().src = questions[place + 1]?.picture ?? source; // It loads while they think.
}

/** @type {View} */
export async function train(view) {
  /** @type {{session: Session | null, reason?: string}} */
  const { session, reason } = await api("POST", "/training");
  if (reason === "paused") {
    const again = button("Look again", () => train(view, ""), { style: "primary" });
    return show(view, "The game is paused", p("The pictures are not ready just now."), row(again));
  }
  if (!session) {
    return show(
      view,
      "Nothing to train on",
      p(
        "Quizzes are made for the pictures that still need a name, from species that have examples. There are none just now.",
      ),
      row(link("See if there are pictures for you", "#/identify", "primary")),
    );
  }
  const number = session.quizzes.findIndex(({ questions }) => questions.some(({ answered }) => !answered));
  playQuiz(view, session, number, async (right, asked) => {
    /** @type {{task: Puzzle | null}} */
    const { task } = await api("POST", "/task");
    const last = number + 1 === session.quizzes.length;
    const more = button(last ? "Train on other species" : "Next quiz", () => train(view, ""), {
      style: task ? "" : "primary",
    });
    const work = task && link("Identify pictures", "#/identify", "primary");
    show(
      view,
      `Quiz ${number + 1} of ${session.quizzes.length} done`,
      p(
        `You got ${right} of ${asked} right. `,
        task ? "There are now pictures that you can help with." : "Keep going, to earn pictures of your own.",
      ),
      row(work, more),
    );
    (work ?? more).focus();
  });
}
