// Signing up and logging in.

import { api, setMe } from "../api.js";
import { h, p, panel, show } from "../dom.js";
import { form, input, select } from "../parts/forms.js";

/** @param {string} path */
const enter = (path) => async (/** @type {Record<string, string>} */ values) => {
  /** @type {{account: Account}} */
  const { account } = await api("POST", path, values);
  setMe(account);
};

/** @type {View} */
export async function welcome(view) {
  /** @type {{demo: boolean}} */
  const { demo } = await api("GET", "");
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
  show(
    view,
    "Learn a few species, then help to name them",
    p(
      "Short quizzes teach you to tell look-alike species apart. Then you get pictures that nobody has named yet, of the species that you have learned. You earn points when your answers are borne out.",
    ),
    demo &&
      h(
        "p",
        { class: "faint" },
        "This is a demo: its species are invented and its classifier is simulated. Look at each leaf's outline, edge and veins.",
      ),
    h(
      "div",
      { class: "columns" },
      panel("New here", form(newAccount, "Start playing", enter("/accounts"))),
      panel(
        "Played before",
        form(login, "Log in", enter("/login"), ""),
        h("p", { class: "faint" }, "Lost your password? Whoever runs this project can give you a new one."),
      ),
    ),
  );
}
