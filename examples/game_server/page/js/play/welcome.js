// Signing up and logging in.

import { about, api, setMe } from "../api.js";
import { h, heading, p, panel, present } from "../dom.js";
import { form, input, select } from "../parts/forms.js";
import { icon } from "../parts/icons.js";

/** @param {string} path */
const enter = (path) => async (/** @type {Record<string, string>} */ values) => {
  /** @type {{account: Account}} */
  const { account } = await api("POST", path, values);
  if (path === "/accounts") {
    history.replaceState(null, "", "#/");
  }
  setMe(account);
};

/** @type {View} */
export async function welcome(view) {
  const expertise = { beginner: "Little or nothing", intermediate: "I know some", expert: "I know a lot" };
  const newAccount = [
    input("Name, which other players will see", { name: "name", maxlength: 40, autocomplete: "username" }),
    input("Password, of 8 characters or more", {
      name: "password",
      type: "password",
      minlength: 8,
      autocomplete: "new-password",
    }),
    select("What do you know about these species?", "expertise", expertise),
  ];
  const login = [
    input("Name", { name: "name", autocomplete: "username" }),
    input("Password", { name: "password", type: "password", autocomplete: "current-password" }),
  ];
  const step = (
    /** @type {Parameters<typeof icon>[0]} */ sign,
    /** @type {string} */ title,
    /** @type {string} */ text,
  ) => h("li", {}, icon(sign), h("span", {}, h("b", {}, title), " ", text));
  present(
    view,
    h(
      "div",
      { class: "welcome" },
      h(
        "div",
        { class: "pitch" },
        heading("Learn a few species, then help to name them"),
        h(
          "ol",
          {},
          step("train", "Learn.", "Short quizzes teach you to tell look-alikes apart."),
          step("identify", "Identify.", "Name pictures that nobody has named yet."),
          step("star", "Collect.", "Earn points, and master one species after another."),
        ),
        about.demo &&
          p(
            "This is a demo: its species are invented and its classifier is simulated. Look at each leaf's outline, edge and veins.",
          ),
      ),
      h(
        "div",
        {},
        panel("New here", form(newAccount, "Start playing", enter("/accounts"))),
        panel(
          "Played before",
          form(login, "Log in", enter("/login"), ""),
          h("p", { class: "faint" }, "Lost your password? Whoever runs this project can give you a new one."),
        ),
      ),
    ),
  );
}
