// What has become of each answer that the player gave.

import { api, me, setMe } from "../api.js";
import { button, fill, h, link, nameOf, row, show } from "../dom.js";
import { icon } from "../parts/icons.js";
import { picture } from "../parts/pictures.js";
import { interlude } from "../parts/stage.js";
import { compare } from "../parts/zoom.js";
import { takenBack } from "./announce.js";

/** Each one's name, its sign, and what it means. @type {Record<Fate, [string, Parameters<typeof icon>[0], string]>} */
const fates = {
  waiting: ["Waiting", "clock", "It needs more answers."],
  agreed: ["Agreed", "people", "Other players say the same."],
  disputed: ["Disputed", "people", "Other players see it differently."],
  expert: ["With an expert", "train", "The players could not settle it."],
  validated: ["Validated", "check", ""],
  removed: ["Removed", "close", "The organisers took this picture out."],
};

const isWrong = (/** @type {News} */ { fate, points }) => fate === "validated" && points === 0;

/** A vote's fate in a word, with what it has earned. @param {News} news */
export function fateOf(news) {
  const [name, sign] = isWrong(news) ? ["Not right", /** @type {const} */ ("close")] : fates[news.fate];
  const earned = news.points + news.credit;
  return h(
    "span",
    { class: `fate ${isWrong(news) ? "wrong" : news.fate}` },
    icon(sign),
    name,
    earned > 0 && h("b", {}, ` +${earned}`),
  );
}

/** @param {News} news */
export const said = ({ vote }) => vote.map((taxon, place) => [place > 0 && " or ", nameOf(taxon)]);

/** Marks as read those entries that were shown, and no others. @param {News[]} entries */
export async function markRead(entries) {
  const ids = entries.filter(({ unread }) => unread).map(({ id }) => id);
  if (ids.length > 0) {
    /** @type {{account: Account}} */
    const { account } = await api("PUT", "/news/read", { ids });
    setMe(me && { ...me, updates: account.updates, lost: account.lost });
  }
}

/** @param {News} news */
export function entry(news) {
  const { item, fate, label, vote, lost, unread, pictures, can_undo } = news;
  const settled = fate === "validated" ? label : null;
  const spotOn = settled !== null && vote.length === 1 && vote[0].name === settled.name;
  const story = settled
    ? [spotOn ? "You were right." : ["It is ", nameOf(settled), "."]]
    : [label && ["Open again: it may not be ", nameOf(label), " after all. "], fates[fate][2]];
  return h(
    "article",
    { class: unread ? "entry unread" : "entry" },
    picture("Your picture", fate === "removed" ? [] : pictures),
    h(
      "div",
      {},
      h("div", { class: "row" }, fateOf(news), unread && h("b", { class: "new" }, "New")),
      h("p", {}, vote.length > 0 && ["You said ", said(news), ". "], h("span", { class: "faint" }, story)),
      isWrong(news) && settled?.note ? h("p", { class: "faint" }, settled.note) : null,
      lost > 0 && h("p", { class: "bad" }, `${takenBack(lost)}.`),
    ),
    settled &&
      settled.references.length > 0 &&
      picture(settled.name, settled.references, () => compare(settled, pictures)),
    can_undo && link(news.can_change ? "Change" : "Undo", `#/change/${item}`, "chip"),
  );
}

/** The argument is a fate, "unread" or "all". @type {View} */
export async function answers(view, argument) {
  const only = ["all", "unread", ...Object.keys(fates)].includes(argument) ? argument : me?.updates ? "unread" : "all";
  const updates = me?.updates ?? 0;
  /** @returns {Promise<PastVotes>} */
  const read = (before = "") => api("GET", `/history?only=${only === "all" ? "" : only}&before=${before}`);
  const first = await read();
  const all = Object.values(first.counts).reduce((sum, count) => sum + count);
  if (all === 0) {
    const text = h("p", {}, "Each picture that you name comes here, and you can follow it until it is settled.");
    return interlude(view, "answers", "No answers yet", text, link("Identify pictures", "#/identify", "primary"));
  }
  const counts = new Map([["unread", updates], ["all", all], ...Object.entries(first.counts)]);
  const names = new Map([
    ["unread", "New"],
    ["all", "All"],
    ...Object.entries(fates).map(([fate, [name]]) => /** @type {[string, string]} */ ([fate, name])),
  ]);
  const filters = [...counts]
    .filter(([key, count]) => count > 0 || key === only)
    .map(([key, count]) =>
      h(
        "a",
        { class: "button chip", href: `#/news/${key}`, "aria-current": String(key === only) },
        `${names.get(key)} ${count}`,
      ),
    );
  const list = h("div", { class: "entries" });
  const rest = h("div", {});
  const add = (/** @type {PastVotes} */ { news, next }) => {
    list.append(...news.map(entry));
    const more = button("Show more", async () => add(await read(String(next))));
    fill(rest, next !== null && row(`${list.children.length} of ${counts.get(only)} shown.`, more));
    return view.isConnected ? markRead(news) : undefined;
  };
  show(view, "Your answers", h("nav", { class: "filters", "aria-label": "Which answers" }, filters), list, rest);
  await add(first);
}
