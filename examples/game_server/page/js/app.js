// The frame: which screen an address shows, the menus and the shortcuts.

import { fetchMe, me } from "./api.js";
import { button, counted, fill, h, p, row, sentence, show } from "./dom.js";
import { pictures } from "./manage/browse.js";
import { log } from "./manage/log.js";
import { onePicture } from "./manage/picture.js";
import { players } from "./manage/players.js";
import { bySpecies, confusions, progress } from "./manage/progress.js";
import { project } from "./manage/project.js";
import { queue, spotCheck } from "./manage/review.js";
import { account } from "./play/account.js";
import { identify } from "./play/identify.js";
import { news, ranking, skills } from "./play/rewards.js";
import { train } from "./play/train.js";
import { welcome } from "./play/welcome.js";

/** Those without a title are in no menu. @type {{path: string, title?: string, role: Role, view: View}[]} */
const screens = [
  { path: "identify", title: "Identify", role: "player", view: identify },
  { path: "train", title: "Train", role: "player", view: train },
  { path: "news", title: "News", role: "player", view: news },
  { path: "ranking", title: "Ranking", role: "player", view: ranking },
  { path: "skills", title: "Species", role: "player", view: skills },
  { path: "account", role: "player", view: account },
  { path: "progress", title: "Progress", role: "admin", view: progress },
  { path: "queue", title: "Queue", role: "expert", view: queue },
  { path: "check", title: "Spot check", role: "expert", view: spotCheck },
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
    playing.map(({ path, title = "" }) =>
      entry(path, [title, path === "news" && me?.unread ? ` (${me.unread})` : ""], path === screen.path),
    ),
    managing()
      .slice(0, 1)
      .map(({ path }) => entry(path, "Manage", screen.role !== "player")),
  );
  fill(find("#me"), me && [counted(me.points, "point"), " · ", h("bdi", {}, me.name)]);
  find("#me").hidden = !me;
}

/** A screen has its own element, so one that is still loading cannot draw over the next. */
async function drawScreen(known = false) {
  const view = h("div", {}, p("Loading…"));
  document.querySelector("dialog")?.close();
  fill(find("main"), view);
  try {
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

/** A key presses whichever control names it in aria-keyshortcuts. @param {KeyboardEvent} event */
function shortcut(event) {
  const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (
    typing ||
    event.repeat ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    localStorage.getItem("shortcuts") === "off"
  ) {
    return;
  }
  const control = (document.querySelector("dialog") ?? document).querySelector(
    `[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`,
  );
  if (control instanceof HTMLElement) {
    event.preventDefault();
    control[control instanceof HTMLInputElement ? "focus" : "click"]();
  }
}

addEventListener("keydown", shortcut);
addEventListener("hashchange", () => drawScreen());
addEventListener("account", (event) => (/** @type {CustomEvent} */ (event).detail ? drawScreen(true) : drawHeader()));
drawScreen();
