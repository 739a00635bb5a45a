// One quiz: a picture, a few species, and the right answer at once.

import { api, Refusal, setMe } from "../api.js";
import { button, h, nameOf, notify } from "../dom.js";
import { Chooser } from "../parts/chooser.js";
import { icon } from "../parts/icons.js";
import { specimen, thumbnail } from "../parts/pictures.js";
import { meter, receipt, stage } from "../parts/stage.js";
import { compare } from "../parts/zoom.js";
import { joined, takeNewSpecies } from "./announce.js";

/** What a wholly right answer earns. */
export const fullPoints = 10;

/**
 * @typedef {object} Course Where a quiz comes from, and where it leads.
 * @property {() => Promise<Session | null>} fetch Gives the unfinished session.
 * @property {HTMLElement} exit The way out.
 * @property {() => unknown} restart
 * @property {(session: Session, number: number, last: Child) => unknown} done
 */

/** The card with the references that are most like a question's picture first. @param {string} source @param {Card} card @returns {Promise<Card>} */
const likest = (source, card) => api("GET", `${source.slice("/api".length)}/card?species=${card.id}`);

/** @param {Quiz} quiz @param {number} place @param {Course} course */
const progress = ({ questions }, place, { exit }) =>
  meter(exit, place, questions.length, `${place + 1} of ${questions.length}`);

/** The right species beside one that was picked. @param {string} source @param {Card[]} cards The right one first. @param {number} picks */
function lesson(source, cards, picks) {
  const picked = picks > 1 ? "One of your picks" : "Your answer";
  const side = (/** @type {Card} */ card, /** @type {number} */ place) =>
    h(
      "div",
      { class: place === 0 ? "right" : "wrong" },
      h("b", {}, icon(place === 0 ? "check" : "close"), place === 0 ? "The right answer" : picked),
      specimen(card, null, () => compare(card, [source])),
      card.note !== "" && h("p", {}, card.note),
    );
  return h(
    "div",
    { class: "lesson", tabindex: 0, role: "group", "aria-label": "The species side by side" },
    cards.map(side),
  );
}

/**
 * Asks a quiz's open questions, and then calls course.done().
 * @param {HTMLElement} view @param {Session} session @param {number} number @param {Course} course @param {Child} last How the last answer went.
 */
export function playQuiz(view, session, number, course, last = null) {
  const quiz = session.quizzes[number];
  const place = quiz.questions.findIndex(({ answered }) => !answered);
  if (place < 0) {
    return course.done(session, number, last);
  }
  const source = quiz.questions[place].picture;
  const answer = async (/** @type {Naming} */ { species = [] }) => {
    /** @type {{truth: number, points: number, repeated: boolean, finished: boolean, comes_back: boolean, account: Account}} */
    let reply;
    try {
      reply = await api("POST", "/answers", { session: session.number, quiz: number, question: place, species });
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 400)) {
        throw error;
      }
      notify("That quiz has ended, since the project changed or you went on elsewhere. Your points are safe.");
      return course.restart();
    }
    const { truth, points, repeated, comes_back, account } = reply;
    const won = takeNewSpecies(account);
    setMe(account);
    Object.assign(quiz.questions[place], { answered: true, points });
    // After a repeat, the first answer may have added a question.
    const fresh = comes_back || (repeated && !reply.finished) ? await course.fetch() : null;
    const next = (/** @type {Child} */ told = null) =>
      playQuiz(view, fresh?.number === session.number ? fresh : session, number, course, told);
    const [card] = quiz.choices.filter(({ id }) => id === truth);
    if (repeated) {
      return next(receipt("faint", h("span", { class: "said" }, "You had answered that one. It was ", nameOf(card))));
    }
    if (points === fullPoints) {
      const text = h("span", { class: "said" }, won.length > 0 ? joined(won) : nameOf(card));
      return next(
        receipt(
          won.length > 0 ? "gold" : "good",
          thumbnail(card.references),
          icon(won.length > 0 ? "star" : "check"),
          text,
          h("b", {}, `+${points}`),
        ),
      );
    }
    const mistaken = quiz.choices.filter(({ id }) => id !== truth && species.includes(id)).slice(0, 1);
    const cards = await Promise.all([card, ...mistaken].map((each) => likest(source, each).catch(() => each)));
    const verdict = points > 0 ? `Partly right: it was one of your ${species.length}` : "Not this time";
    stage(view, [source], {
      meter: progress((fresh ?? session).quizzes[number] ?? quiz, place, course),
      receipt: receipt(
        points > 0 ? "gold" : "wrong",
        h("span", { class: "said" }, verdict, won.length > 0 && [". ", joined(won)]),
        points > 0 && h("b", {}, `+${points}`),
      ),
      title: ["That was ", nameOf(card)],
      hint: comes_back ? "Spot the difference. This species will come back." : "Spot the difference.",
      cards: lesson(source, cards, species.length),
      actions: button("Next", () => next(), { style: "primary", key: "Enter" }),
    });
  };
  const chooser = new Chooser(quiz.choices, [source], "Answer", answer);
  chooser.sendAtOnce();
  chooser.sorted = (card) => likest(source, card);
  stage(view, [source], {
    meter: progress(quiz, place, course),
    receipt: last ?? receipt("faint", "The arrows on a card show it beside the picture."),
    title: "Which species is this?",
    hint: "Pick the card that matches.",
    cards: chooser.element,
    actions: [chooser.severalButton(), chooser.send],
  });
  new Image().src = quiz.questions[place + 1]?.picture ?? source; // It loads while they think.
}
