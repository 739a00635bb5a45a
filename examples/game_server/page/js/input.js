// What taps, keys and the Back button do on every screen.

/** The second half of a double tap comes within this many milliseconds. */
export const doubleTap = 400;

let pause = 0;

/** Ignores taps and shortcuts for a moment, so that none lands on something that has only just appeared. */
export function pauseInput() {
  document.body.classList.add("settling");
  clearTimeout(pause);
  pause = setTimeout(() => document.body.classList.remove("settling"), doubleTap);
}

const topDialog = () => [...document.querySelectorAll("dialog")].filter(({ open }) => open).at(-1);

/** The address, if the current entry of the history was made for a dialog. */
let dialogEntry = history.state === "dialog" ? location.href : "";

function addDialogEntry() {
  if (!dialogEntry) {
    history.pushState("dialog", "");
    dialogEntry = location.href;
  }
}

/** Shows a dialog that Back closes. @param {HTMLDialogElement} dialog */
export function openDialog(dialog) {
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", () => !dialog.open && pauseInput());
  document.body.append(dialog);
  dialog.showModal();
  addDialogEntry();
  pauseInput();
  return dialog;
}

// A dialog that is closed in another way leaves its entry behind, and Back passes over that.
addEventListener("popstate", () => {
  const leftEntry = dialogEntry === location.href;
  dialogEntry = history.state === "dialog" ? location.href : "";
  if (leftEntry && !topDialog()) {
    history.back();
  } else if (leftEntry) {
    topDialog()?.close();
    if (topDialog()) {
      addDialogEntry();
    }
  }
});

let lastLetter = -Infinity;

/**
 * A key presses whichever control names it in aria-keyshortcuts. No letter is a shortcut: it starts a search where there
 * is one, and the keys that follow it are taken as part of a name.
 * @param {KeyboardEvent} event
 */
function shortcut(event) {
  const { key, target, timeStamp } = event;
  if (
    !(target instanceof Element) ||
    target.matches("input, select") ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey
  ) {
    return;
  }
  const isLetter = /^\p{L}$/u.test(key);
  const inName = key.length === 1 && timeStamp - lastLetter < 1000;
  if (isLetter || inName) {
    lastLetter = timeStamp;
  }
  const control =
    localStorage.getItem("shortcuts") !== "off" &&
    (topDialog() ?? document).querySelector(`[aria-keyshortcuts="${isLetter ? "/" : CSS.escape(key)}"]:enabled`);
  const presses = (key === "Enter" || key === " ") && target.matches("a, button");
  if (!isLetter && (inName || event.repeat || document.body.matches(".settling"))) {
    if (control || presses) {
      event.preventDefault();
    }
  } else if (control instanceof HTMLElement && !(presses && !target.matches(".choice [aria-pressed=true]"))) {
    control[control instanceof HTMLInputElement ? "focus" : "click"]();
    if (!isLetter) {
      event.preventDefault(); // A letter goes on into the search box, which now has the focus.
    }
  }
}

addEventListener("keydown", shortcut);
