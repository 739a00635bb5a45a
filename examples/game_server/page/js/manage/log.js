// Who did what, and what a change would do.

import { api } from "../api.js";
import { counted, dated, h, link, p, row, show } from "../dom.js";
import { table } from "../parts/forms.js";

/** @param {Action} entry @returns {Child} */
function deed({ action, item, file, player, detail }) {
  const picture = h("a", { href: `#/picture/${item}` }, file ?? "a picture");
  const account = h("bdi", {}, player ?? "an erased account");
  /** @type {Record<string, Child>} */
  const deeds = {
    label: ["Labelled ", picture, ` as ${detail}`],
    withdraw: ["Withdrew the label of ", picture],
    resume: ["Sent ", picture, " back to the players"],
    audit: [detail ? `Drew ${detail} for the audit` : "Ended the audit"],
    spot_check: ["Checked ", picture, detail ? `, and named it ${detail}` : ", and could not tell"],
    remove: `Removed ${file}`,
    ban: ["Banned ", account],
    lift_ban: ["Lifted the ban on ", account],
    role: ["Gave ", account, ` the role ${detail}`],
    password: ["Gave ", account, " a new password"],
    erase: "Erased an account",
    merge: `Merged ${detail}`,
    rename: `Renamed ${detail}`,
    classifier: `Loaded new scores for ${detail}`,
  };
  return deeds[action];
}

/** @param {Action[]} entries */
export function logTable(entries) {
  const who = (/** @type {Action} */ { by, action }) =>
    h("bdi", {}, by ?? (action === "rename" ? "The folder" : "An erased account"));
  const cells = (/** @type {Action} */ entry) => [deed(entry), who(entry), dated(entry.time)];
  return table("Log", ["What", "Who", "When"], entries.map(cells));
}

/** What a preview says of the labels, as a sentence. @param {Effects} effects */
export function labelEffects({ reopened, settled, relabelled }) {
  const parts = [
    reopened > 0 && `${counted(reopened, "settled picture")} will open again`,
    settled > 0 && `${counted(settled, "picture")} will be settled`,
    relabelled > 0 && `${counted(relabelled, "settled picture")} will get another label`,
  ].filter((part) => part !== false);
  return parts.length > 0 ? `${new Intl.ListFormat("en").format(parts)}.` : "No settled label changes.";
}

/** @type {View} */
export async function log(view, before) {
  /** @type {{log: Action[], next: number | null}} */
  const { log: entries, next } = await api("GET", `/log?${new URLSearchParams({ before })}`);
  show(
    view,
    "Log",
    entries.length > 0 ? logTable(entries) : p("What experts and administrators change will be listed here."),
    next !== null && row(link("Earlier", `#/log/${next}`)),
  );
}
