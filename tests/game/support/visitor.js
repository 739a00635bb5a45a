// A person at the page, in headless Chromium. With SCREENSHOTS set to a folder, each screen is saved there.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { speciesIn } from "./pictures.js";
import { password } from "./server.js";

const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
const browser = await chromium.launch({
  executablePath,
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
after(() => browser.close());

export const devices = {
  phone: { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true },
  desktop: { viewport: { width: 1280, height: 800 } },
};
export const markup = "<img src=x onerror=alert(1)>";

/** A person at the page. Their test fails on a script's error, an alert, or a request to anywhere else. */
export class Visitor {
  static async open(t, server, device = "desktop") {
    const context = await browser.newContext(devices[device]);
    const page = await context.newPage();
    const faults = [];
    page.setDefaultTimeout(20_000);
    page.on("pageerror", (error) => faults.push(error.message)).on("dialog", () => faults.push("an alert"));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
    t.after(() => context.close().then(() => assert.deepEqual(faults, [])));
    await page.goto(server.url);
    return Object.assign(new Visitor(), { page, device });
  }

  /** Logs a player in, and opens a screen. */
  static async as(t, player, screen, device = "phone") {
    const you = await Visitor.open(t, player.server, device);
    await you.logsIn(player.name);
    await you.page.locator(".home").waitFor();
    await you.opens(screen);
    return you;
  }

  opens = (screen) => this.finishes(() => this.page.evaluate(`location.hash = "#/${screen}"`));
  text = (selector) => this.page.locator(selector).first().textContent();
  /** Waits until the page takes taps and keys again after a change of screen. */
  settles = () => this.page.locator("body:not(.settling) h1").waitFor();
  keys = (key) => this.settles().then(() => this.page.keyboard.press(key));
  press = (name, role = "button") => this.page.getByRole(role, { name, exact: true }).click();
  follow = (name) => this.press(name, "link");
  type = (label, text) => this.page.getByLabel(label).first().fill(text);
  sees = (text) => this.page.getByText(text).first().waitFor();
  reaches = (title) => this.page.getByRole("heading", { name: title }).first().waitFor();

  /** Waits for a screen, and checks that it fits the width and breaks no rule of accessibility that a program can test. */
  async inspects(title) {
    await this.reaches(title);
    await this.settles();
    await this.page.evaluate(axe.source);
    const { violations } = await this.page.evaluate("axe.run()");
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${title}: ${id} in ${nodes[0].html}`),
      [],
    );
    assert.ok(
      (await this.page.evaluate("document.documentElement.scrollWidth")) <= devices[this.device].viewport.width,
      `${title} is too wide`,
    );
    if (process.env.SCREENSHOTS) {
      await this.page.screenshot({
        path: `${process.env.SCREENSHOTS}/${this.device} ${title.replace(/\W+/g, " ")}.png`,
      });
    }
  }

  async logsIn(name, given = password) {
    const form = this.page.locator("form", { hasText: "Log in" });
    await form.getByLabel("Name").fill(name);
    await form.getByLabel("Password").fill(given);
    await this.press("Log in");
  }

  /** The cards for the species in the picture, and for another. */
  async cards() {
    const source = await this.page
      .locator(".photos img")
      .first()
      .evaluate((image) => image.src);
    const hasText = speciesIn(await (await this.page.request.get(source)).body());
    const all = this.page.locator(".choice [aria-pressed]");
    return { name: hasText, right: all.filter({ hasText }), wrong: all.filter({ hasNotText: hasText }).first() };
  }

  /** On a desktop, by its number. */
  async picks(card) {
    await (this.device === "phone" ? card.tap() : this.keys(await card.getAttribute("aria-keyshortcuts")));
  }

  /** Two taps on one spot, 150 ms apart, and time for whatever they set off. */
  async doubleTaps(control) {
    await this.settles();
    const { x, y, width, height } = await control.boundingBox();
    const tap = () => this.page.touchscreen.tap(x + width / 2, y + height / 2);
    await Promise.all([tap(), sleep(150).then(tap)]);
    await sleep(500);
    await this.settles();
  }

  /** Fails unless the whole of each element is on screen, with nothing over its middle. */
  async seesWhole(selector) {
    await this.settles();
    const hidden = await this.page.locator(selector).evaluateAll((all) =>
      all.map((element) => {
        const { left, top, right, bottom } = element.getBoundingClientRect();
        const spots = [top + 2, (top + bottom) / 2, bottom - 2];
        const page = element.ownerDocument;
        const isClear = spots.every((y) => element.contains(page.elementFromPoint((left + right) / 2, y)));
        return isClear && left >= 0 && right <= page.body.clientWidth ? "" : element.textContent;
      }),
    );
    assert.ok(hidden.length > 0, `there is no ${selector}`);
    assert.deepEqual(hidden.filter(Boolean), []);
  }

  async swipes(selector) {
    await this.settles();
    const { x, y, width, height } = await this.page.locator(selector).boundingBox();
    const screen = await this.page.context().newCDPSession(this.page);
    const touch = (type, ...shares) =>
      screen.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: shares.map((share) => ({ x: x + share * width, y: y + height / 2 })),
      });
    await touch("touchStart", 0.9);
    for (const share of [0.8, 0.6, 0.4, 0.2]) {
      await touch("touchMove", share);
    }
    await touch("touchEnd");
  }

  /** Answers the rest of a quiz. */
  async answersRight() {
    await this.reaches("Which species is this?");
    while ((await this.text("h1")) === "Which species is this?") {
      const { right } = await this.cards();
      await this.finishes(() => this.picks(right));
    }
  }

  /** Names the picture on screen rightly. */
  async votes() {
    await this.picks((await this.cards()).right);
    await this.finishes(() => this.press("Send"));
  }

  /** Does something to a task, and waits for the next screen. */
  async finishes(action) {
    const old = await this.page.locator("h1").elementHandle();
    await action();
    await old.waitForElementState("hidden");
    await this.page.locator("h1").waitFor();
  }
}
