// Forms, dialogs and tables.

import { button, fill, guarded, h, row } from "../dom.js";
import { openDialog } from "../input.js";
import { icon } from "./icons.js";

/** @param {string} label @param {Record<string, string | number>} attributes */
export const input = (label, attributes) => h("label", {}, label, h("input", { required: "", ...attributes }));

/** @param {string} label @param {string} name @param {Record<string, string>} options Their texts, by value. */
export function select(label, name, options, chosen = "") {
  const entries = Object.entries(options);
  const all = entries.map(([value, text]) => h("option", value === chosen ? { value, selected: "" } : { value }, text));
  return h("label", {}, label, h("select", { name }, all));
}

/** @param {Child[]} fields @param {string} label @param {(values: Record<string, string>) => unknown} submit */
export function form(fields, label, submit, style = "primary") {
  const fault = h("p", { class: "bad", role: "alert" });
  const made = h("form", { method: "post" }, fields, fault, h("button", { class: style }, label));
  const values = () => /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(made)));
  const send = guarded(
    () => submit(values()),
    (text) => fill(fault, text),
  );
  made.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(fault);
    send();
  });
  return made;
}

/** @param {string} title @param {Child} content @param {Child} buttons */
export function dialog(title, content, buttons = null, closing = "Close") {
  const made = h("dialog", { "aria-label": title }, h("h2", {}, title), content);
  made.append(
    row(
      button(closing, () => made.close()),
      buttons,
    ),
  );
  return openDialog(made);
}

/** A dialog for pictures, which fills a phone's screen. @param {string} title @param {Child[]} children */
export function sheet(title, ...children) {
  const close = button(icon("close"), () => made.close(), { style: "round", name: "Close" });
  const top = h("div", { class: "top" }, h("h2", {}, title), close);
  const made = h("dialog", { class: "sheet", "aria-label": title }, top, children);
  return openDialog(made);
}

/** Asks before a change that is hard to undo. @param {string} title @param {Child} text @param {() => unknown} action */
export function confirmFirst(title, text, action) {
  const go = () => {
    asked.close();
    return action();
  };
  const asked = dialog(
    title,
    h("p", {}, text),
    button(`Yes, ${title.toLowerCase()}`, go, { style: "danger" }),
    "Cancel",
  );
}

/** @param {string} label @param {string[]} headings @param {Child[][]} rows */
export function table(label, headings, rows) {
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headings.map((heading) => h("th", { scope: "col" }, heading)),
    ),
  );
  const body = h(
    "tbody",
    {},
    rows.map((cells) =>
      h(
        "tr",
        {},
        cells.map((cell) => h("td", {}, cell)),
      ),
    ),
  );
  return h("div", { class: "scroll", role: "region", tabindex: 0, "aria-label": label }, h("table", {}, head, body));
}

/**
 * A table of any length: it shows the first hundred entries whose name has what is typed.
 * @template Entry
 * @param {string} label
 * @param {string[]} headings
 * @param {Entry[]} entries
 * @param {(entry: Entry) => string} name
 * @param {(entry: Entry) => Child[]} cells
 */
export function longTable(label, headings, entries, name, cells) {
  const box = h("input", { type: "search" });
  const place = h("div", {});
  const draw = () => {
    const found = entries.filter((entry) => name(entry).toLowerCase().includes(box.value.trim().toLowerCase()));
    const shown = found.slice(0, 100);
    const note =
      found.length > 0 ? `${shown.length} of ${found.length} shown.` : "No name has that. Try fewer letters.";
    fill(place, table(label, headings, shown.map(cells)), h("p", { class: "faint" }, note));
  };
  box.addEventListener("input", draw);
  draw();
  return [h("label", {}, "Find by name", box), place];
}
