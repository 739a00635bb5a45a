// One's own account.

import { api, me, setMe } from "../api.js";
import { button, counted, h, notify, p, panel, row, show } from "../dom.js";
import { form, input } from "../parts/forms.js";

function shortcutSwitch() {
  const box = h("input", { type: "checkbox" });
  box.checked = localStorage.getItem("shortcuts") !== "off";
  box.addEventListener("change", () => localStorage.setItem("shortcuts", box.checked ? "on" : "off"));
  return h("label", {}, box, "Use single keys as shortcuts");
}

/** Whoever logs in next starts at the beginning. */
function leave() {
  history.replaceState(null, "", "#/");
  setMe(null);
}

/** @type {View} */
export async function account(view) {
  if (!me) {
    return;
  }
  const password = (/** @type {string} */ label) =>
    input(label, { name: "password", type: "password", autocomplete: "current-password" });
  const newPassword = input("New password", {
    name: "new_password",
    type: "password",
    minlength: 8,
    autocomplete: "new-password",
  });
  const change = async (/** @type {object} */ values) => {
    await api("PUT", "/me/password", values);
    account(view, "");
    notify("Your password is changed, and other devices are logged out.");
  };
  const erase = async (/** @type {object} */ values) => {
    await api("POST", "/me/deletion", values);
    leave();
    notify("Your account is deleted.");
  };
  show(
    view,
    "Your account",
    me.banned &&
      h("p", { class: "warning" }, "This account is banned, so it cannot play. Ask whoever runs the project why."),
    p(
      h("b", {}, h("bdi", {}, me.name)),
      `, ${me.role}: ${counted(me.quiz_answers, "quiz answer")} and ${counted(me.votes, "picture")} named.`,
    ),
    row(button("Log out", () => api("POST", "/logout").then(leave))),
    h(
      "div",
      { class: "columns" },
      panel(
        "Keyboard",
        p("Numbers pick a card and Enter sends. Type a name to search for it. + and − zoom, and Delete skips."),
        shortcutSwitch(),
      ),
      panel("Password", form([password("Current password"), newPassword], "Change password", change, "")),
      panel(
        "Leave",
        p("This erases your name, answers and points for good."),
        form([password("Your password")], "Delete my account", erase, "danger"),
      ),
    ),
  );
}
