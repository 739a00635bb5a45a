// Building elements. Text only ever goes in as text, never as markup.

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

/** Fills a screen, and takes the focus to its title. @param {HTMLElement} view @param {string} title @param {Child[]} children */
export function show(view, title, ...children) {
  const heading = h("h1", { tabindex: -1 }, title);
  fill(view, heading, children);
  if (view.isConnected) {
    document.title = `${title} · The Plant Game`;
    heading.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

let noticeTimer = 0;

/** Shows a message for a moment, and has screen readers say it. @param {string} text */
export function notify(text, bad = false) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
  notice.textContent = text;
  notice.className = bad ? "bad" : "";
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), 1200 + text.length * (bad ? 120 : 50));
}

/** @param {unknown} error */
export function sentence(error) {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/** A handler that ignores a second click while it runs, and reports its error. @param {() => unknown} action */
export function guarded(action, report = (/** @type {string} */ text) => notify(text, true)) {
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

/** `key` is its shortcut. @param {Child} label @param {() => unknown} action @param {{key?: string, style?: string}} options */
export function button(label, action, { key, style = "" } = {}) {
  const made = h("button", { type: "button", class: style }, label);
  if (key) {
    made.setAttribute("aria-keyshortcuts", key);
    made.append(h("kbd", { "aria-hidden": "true" }, key.toUpperCase()));
  }
  made.addEventListener("click", guarded(action));
  return made;
}

/** @param {string} label @param {string} href */
export const link = (label, href, style = "") => h("a", { href, class: `button ${style}` }, label);
/** @param {Child[]} children */
export const row = (...children) => h("div", { class: "row" }, children);
/** @param {Child[]} children */
export const p = (...children) => h("p", {}, children);
/** @param {string} title @param {Child[]} children */
export const panel = (title, ...children) => h("section", { class: "panel" }, h("h2", {}, title), children);
/** @param {Name} taxon */
export const nameOf = (taxon) => h("span", { class: "species" }, taxon.name);
/** It never rounds a doubt away. @param {number} share */
export const percent = (share) =>
  `${share > 0.99 && share < 1 ? Math.floor(1000 * share) / 10 : Math.round(100 * share)}%`;
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} time Seconds since 1970. */
export const dated = (time) => new Date(1000 * time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
