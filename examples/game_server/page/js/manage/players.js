// The players' quality, and their accounts.

import { api } from "../api.js";
import { button, counted, h, notify, p, percent, row, show } from "../dom.js";
import { confirmFirst, dialog, form, longTable, select } from "../parts/forms.js";
import { labelEffects } from "./log.js";

/** @param {Player} player */
function warnings({ banned, quality: { linked, twins, inattention } }) {
  return [
    banned && "Banned.",
    linked.length > 0 && `Makes the same mistakes as ${linked.join(", ")}; they count as one person.`,
    twins.length > 0 && `Votes nearly as ${twins.join(", ")}: one person, or a panel of experts.`,
    (inattention ?? 0) > 0.5 && "Seems not to look at the pictures.",
  ].filter((text) => text !== false);
}

/** @param {Player} player @param {() => unknown} refresh */
function manage({ id, name, role, banned }, refresh) {
  const change = async (/** @type {string} */ method, /** @type {string} */ path, body = {}) => {
    opened.close();
    await api(method, `/players/${id}${path}`, body).then(() => notify("Done."));
    await refresh();
  };
  const reset = async () => {
    opened.close();
    /** @type {{password: string}} */
    const { password } = await api("POST", `/players/${id}/password`);
    dialog(
      "New password",
      p("Give ", h("bdi", {}, name), " this password. It is shown only now: ", h("code", {}, password)),
    );
  };
  const ban = async () => {
    /** @type {Effects} */
    const effects = await api("GET", `/players/${id}/ban`);
    opened.close();
    confirmFirst(
      banned ? "Lift the ban" : "Ban the account",
      `${counted(effects.votes, "vote")} of ${name} will ${banned ? "count again" : "be set aside"}. ${labelEffects(effects)}`,
      () => change("PUT", "/ban", { banned: !banned }),
    );
  };
  const erase = () => {
    opened.close();
    confirmFirst("Erase the account", `The name ${name}, and all their answers and votes, are deleted for good.`, () =>
      change("DELETE", ""),
    );
  };
  const roles = {
    player: "Player",
    expert: "Expert, who can label pictures",
    admin: "Administrator, who can do everything",
  };
  const setRole = async (/** @type {object} */ values) => {
    await api("PUT", `/players/${id}/role`, values);
    opened.close();
    await refresh();
  };
  const opened = dialog(name, [
    form([select("Role", "role", roles, role)], "Set the role", setRole, ""),
    p("A ban sets their votes aside until it is lifted. You will see what that changes first."),
    row(
      button(banned ? "Lift the ban" : "Ban", ban),
      button("New password", reset),
      button("Erase", erase, { style: "danger" }),
    ),
  ]);
}

/** @type {View} */
export async function players(view) {
  /** @type {{players: Player[]}} */
  const { players: all } = await api("GET", "/players");
  all.sort((a, b) => warnings(b).length - warnings(a).length || b.votes - a.votes);
  const cells = (/** @type {Player} */ player) => {
    const { accuracy, low, high, quiz_right, mastered } = player.quality;
    const open = button(h("bdi", {}, player.name), () => manage(player, () => players(view, "")));
    return [
      [open, warnings(player).map((text) => h("p", { class: "warning" }, text))],
      player.role,
      player.votes,
      accuracy === null ? "–" : [percent(accuracy), h("small", {}, ` (${percent(low)} to ${percent(high)})`)],
      `${Math.round(quiz_right)} of ${player.quiz_answers}`,
      mastered,
    ];
  };
  show(
    view,
    "Players",
    p(
      "Accuracy is the model's estimate of the share of a player's votes that are right, with a 95% interval. Those with warnings come first. Choose a name to ban it, erase it or change its role.",
    ),
    longTable(
      "Players",
      ["Player", "Role", "Votes", "Accuracy", "Quiz answers right", "Species mastered"],
      all,
      ({ name }) => name,
      cells,
    ),
  );
}
