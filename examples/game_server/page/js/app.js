// The frame: which screen an address shows, and the menus.

import { about, api, fetchMe, me } from "./api.js";
import { button, fill, h, p, row, sentence, show } from "./dom.js";
import { audit } from "./manage/audit.js";
import { pictures } from "./manage/browse.js";
import { log } from "./manage/log.js";
import { onePicture } from "./manage/picture.js";
import { players } from "./manage/players.js";
import { bySpecies, confusions, progress } from "./manage/progress.js";
import { project } from "./manage/project.js";
import { queue, spotCheck } from "./manage/review.js";
import { icon } from "./parts/icons.js";
import { account } from "./play/account.js";
import { announce } from "./play/announce.js";
import { collection } from "./play/collection.js";
import { home, summary } from "./play/home.js";
import { change, identify } from "./play/identify.js";
import { answers } from "./play/answers.js";
import { ranking } from "./play/ranking.js";
import { practise, train } from "./play/train.js";
import { welcome } from "./play/welcome.js";

/**
 * Those without a title are in no menu.
 * @type {{path: string, title?: string, sign?: Parameters<typeof icon>[0], role: Role, view: View}[]}
 */
const screens = [
  { path: "home", title: "Home", sign: "home", role: "player", view: home },
  { path: "identify", title: "Identify", sign: "identify", role: "player", view: identify },
  { path: "train", title: "Train", sign: "train", role: "player", view: train },
  { path: "news", title: "Answers", sign: "answers", role: "player", view: answers },
  { path: "skills", title: "Collection", sign: "star", role: "player", view: collection },
  { path: "change", role: "player", view: change },
  { path: "practise", role: "player", view: practise },
  { path: "summary", role: "player", view: summary },
  { path: "ranking", role: "player", view: ranking },
  { path: "account", role: "player", view: account },
  { path: "progress", title: "Progress", role: "admin", view: progress },
  { path: "queue", title: "Queue", role: "expert", view: queue },
  { path: "check", title: "Spot check", role: "expert", view: spotCheck },
  { path: "audit", title: "Audit", role: "admin", view: audit },
  { path: "pictures", title: "Pictures", role: "expert", view: pictures },
  { path: "picture", role: "expert", view: onePicture },
  { path: "species", title: "By species", role: "admin", view: bySpecies },
  { path: "confusions", title: "Confusions", role: "admin", view: confusions },
  { path: "players", title: "Players", role: "admin", view: players },
  { path: "log", title: "Log", role: "admin", view: log },
  { path: "project", title: "Project", role: "admin", view: project },
];
const roles = ["player", "expert", "admin"];

const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const allowed = () =>
  screens.filter(
    ({ path, role }) => me && (me.banned ? path === "account" : roles.indexOf(role) <= roles.indexOf(me.role)),
  );
const managing = () => allowed().filter(({ role, title }) => role !== "player" && title);

function current() {
  const [, path, argument = ""] = location.hash.split("/");
  const start = me?.role === "admin" && !me.banned ? managing()[0] : allowed()[0];
  return { screen: allowed().find((screen) => screen.path === path) ?? start, argument };
}

/** @param {string} path @param {Child} label @param {boolean} here */
const entry = (path, label, here) =>
  h("a", here ? { href: `#/${path}`, "aria-current": "page" } : { href: `#/${path}` }, label);

function drawHeader() {
  const { screen } = current();
  const playing = allowed().filter(({ role, title }) => role === "player" && title);
  fill(
    find("header nav"),
    playing.map(({ path, title = "", sign = "home" }) => {
      const badge =
        path === "news" && me?.updates
          ? h("b", { class: "badge" }, me.updates, h("span", { class: "unseen" }, " new"))
          : null;
      return entry(path, [icon(sign), title, badge], path === screen.path);
    }),
    managing()
      .slice(0, 1)
      .map(({ path }) => entry(path, [icon("manage"), "Manage"], screen.role !== "player")),
  );
  fill(find(".brand span"), about.title);
  fill(
    find("#points"),
    me && [icon("points"), me.points.toLocaleString("en"), h("span", { class: "unseen" }, " points")],
  );
  fill(find("#me"), me && [...me.name][0].toUpperCase());
  for (const part of ["#points", "#me", "header nav"]) {
    find(part).hidden = !me;
  }
}

/** A screen has its own element, so one that is still loading cannot draw over the next. */
async function drawScreen(known = false) {
  const view = h("div", {}, h("p", { class: "loading" }, "Loading…"));
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  fill(find("main"), view);
  try {
    if (!about.title) {
      /** @type {typeof about} */
      const { title, demo } = await api("GET", "");
      Object.assign(about, { title, demo });
    }
    const loggedIn = known ? me !== null : await fetchMe();
    const { screen, argument } = current();
    if (!view.isConnected) {
      return;
    }
    drawHeader();
    if (loggedIn && screen.role !== "player") {
      view.before(
        h(
          "nav",
          { "aria-label": "Manage" },
          managing().map(({ path, title = "" }) => entry(path, title, path === screen.path)),
        ),
      );
      document.querySelector("main nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    }
    await (loggedIn ? screen.view : welcome)(view, argument);
  } catch (error) {
    show(
      view,
      "That did not work",
      p(sentence(error)),
      row(button("Try again", () => drawScreen(), { style: "primary" })),
    );
  }
}

addEventListener("hashchange", () => drawScreen());
addEventListener("account", (event) => {
  announce();
  return /** @type {CustomEvent} */ (event).detail ? drawScreen(true) : drawHeader();
});
drawScreen();
