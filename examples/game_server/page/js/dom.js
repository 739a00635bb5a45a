// Building elements. Text only ever goes in as text, never as markup.

import { about } from "./api.js";
import { pauseInput } from "./input.js";

/** @param {Child[]} children @returns {(Node | string)[]} */
function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) {
      return nodes(child);
    }
    return child === null || child === false ? [] : [child instanceof Node ? child : String(child)];
  });
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/** Fills a screen that has a heading(), and takes the focus there. @param {HTMLElement} view @param {Child[]} children */
export function present(view, ...children) {
  fill(view, children);
  const title = view.querySelector("h1");
  if (view.isConnected && title) {
    document.title = `${title.textContent} · ${about.title}`;
    title.focus({ preventScroll: true });
    scrollTo(0, 0);
    pauseInput();
  }
}

/** @param {Child[]} children */
export const heading = (...children) => h("h1", { tabindex: -1 }, children);

/** Presents a screen that starts with its title. @param {HTMLElement} view @param {string} title @param {Child[]} children */
export const show = (view, title, ...children) => present(view, heading(title), children);

/** Shows a message for a moment, below any others, and has screen readers say it. @param {Child} message */
export function notify(message, style = "") {
  const notices = /** @type {HTMLElement} */ (document.getElementById("notices"));
  const notice = h("p", { class: style }, message);
  const text = notice.textContent ?? "";
  [...notices.children].filter((other) => other.textContent === text).forEach((other) => other.remove());
  notices.append(notice);
  setTimeout(() => notice.remove(), 1500 + text.length * (style === "bad" ? 100 : 50));
}

/** @param {unknown} error */
export function sentence(error) {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/** A handler that ignores a second click while it runs, and reports its error. @param {() => unknown} action */
export function guarded(action, report = (/** @type {string} */ text) => notify(text, "bad")) {
  let running = false;
  return async () => {
    if (running) {
      return;
    }
    running = true;
    try {
      await action();
    } catch (error) {
      report(sentence(error));
    } finally {
      running = false;
    }
  };
}

/**
 * `key` is its shortcut, and `name` is for a button that shows no words.
 * @param {Child} label @param {() => unknown} action @param {{key?: string, style?: string, name?: string}} options
 */
export function button(label, action, { key, style = "", name } = {}) {
  const made = h("button", { type: "button", class: style }, label);
  if (name) {
    made.ariaLabel = name;
  }
  if (key) {
    made.setAttribute("aria-keyshortcuts", key);
  }
  made.addEventListener("click", guarded(action));
  return made;
}

/** @param {Child} label @param {string} href */
export const link = (label, href, style = "") => h("a", { href, class: `button ${style}` }, label);
/** @param {Child[]} children */
export const row = (...children) => h("div", { class: "row" }, children);
/** @param {Child[]} children */
export const p = (...children) => h("p", {}, children);
/** @param {string} title @param {Child[]} children */
export const panel = (title, ...children) => h("section", { class: "panel" }, h("h2", {}, title), children);
/** @param {Name} taxon */
export const nameOf = (taxon) => h("span", { class: "species" }, taxon.name);
/** @param {number} value @param {number} max @param {string} label */
export const bar = (value, max, label) => h("progress", { value, max: Math.max(max, 1), "aria-label": label });
/** It never rounds a doubt away. @param {number} share */
export const percent = (share) =>
  `${share > 0.99 && share < 1 ? Math.floor(1000 * share) / 10 : Math.floor(100 * share + 1e-4)}%`;
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} time Seconds since 1970. */
export const dated = (time) => new Date(1000 * time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
