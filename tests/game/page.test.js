// Plays the page in headless Chromium. With SCREENSHOTS set to a folder, it saves each screen there.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, test } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { dataFolder, put } from "./support/folder.js";
import { photo, speciesIn, trees } from "./support/pictures.js";
import { password, serve } from "./support/server.js";

const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
const browser = await chromium.launch({
  executablePath,
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
after(() => browser.close());

const devices = {
  phone: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true },
  desktop: { viewport: { width: 1280, height: 800 } },
};
const markup = "<img src=x onerror=alert(1)>";

/** A person at the page. Their test fails on a script's error, an alert, or a request to anywhere else. */
class Visitor {
  static async open(t, server, device = "desktop") {
    const context = await browser.newContext(devices[device]);
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message)).on("dialog", () => faults.push("an alert"));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
    t.after(() => context.close().then(() => assert.deepEqual(faults, [])));
    await page.goto(server.url);
    return Object.assign(new Visitor(), { page, device });
  }

  press = (name, role = "button") => this.page.getByRole(role, { name, exact: true }).click();
  follow = (name) => this.press(name, "link");
  type = (label, text) => this.page.getByLabel(label).first().fill(text);
  sees = (text) => this.page.getByText(text).first().waitFor();
  reaches = (title) => this.page.getByRole("heading", { name: title }).first().waitFor();

  /** Waits for a screen, and checks that it fits the width and breaks no rule of accessibility that a program can test. */
  async inspects(title) {
    await this.reaches(title);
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
    await (this.device === "phone"
      ? card.tap()
      : this.page.keyboard.press(await card.getAttribute("aria-keyshortcuts")));
  }

  async swipes(selector) {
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

  async answersRight(from, count) {
    for (let question = from; question <= count; ++question) {
      await this.reaches(`Which species is this? ${question} of ${count}`);
      await this.picks((await this.cards()).right);
    }
  }

  /** Does something to a task, and waits for the next screen. */
  async finishes(action) {
    const old = await this.page.locator("h1").elementHandle();
    await action();
    await old.waitForElementState("hidden");
  }
}

for (const device of Object.keys(devices)) {
  test(`a newcomer plays on a ${device}`, async (t) => {
    const server = await serve(t, { questions: 18, data: dataFolder({ species: [...trees.slice(0, 5), markup] }) });
    const admin = await server.admin();
    const you = await Visitor.open(t, server, device);
    const { page } = you;
    await you.inspects("Learn a few species");
    await you.type("Name, which", "admin");
    await you.type("Password, of", password);
    await you.press("Start playing");
    await you.sees("is taken");
    await you.type("Name, which", markup);
    await you.press("Start playing");
    await you.inspects("Train first");
    await you.follow("News");
    await you.inspects("No news yet");

    await you.follow("Train");
    await you.inspects("Which species is this? 1 of 18");
    const { name, wrong } = await you.cards();
    await you.picks(wrong);
    await you.reaches(`That was ${name}`);
    await you.inspects("That was");
    assert.equal(await page.locator(".beside img").count(), 3);
    await page.keyboard.press("Enter");
    await you.press("I hesitate between several");
    await you.picks((await you.cards()).right);
    await you.picks((await you.cards()).wrong);
    await you.press("Answer");
    await you.sees("5 points");
    await page.reload();
    await you.answersRight(3, 18);
    await you.inspects("Quiz 1 of 3 done");

    await you.follow("Identify pictures");
    await you.inspects("Name this picture");
    await you.press("The picture to identify: zoom");
    await you.press("Zoom in");
    await you.inspects("The picture to identify");
    assert.ok(await page.locator(".zoom").evaluate((frame) => frame.scrollWidth > 1.5 * frame.clientWidth));
    await page.keyboard.press("Escape");
    await you.press("Practise these first");
    await you.answersRight(1, 18);
    await you.reaches("Name this picture");
    await you.finishes(() => you.press("Skip"));
    await you.press("None of these: not in this project");
    await you.finishes(() => you.press("Send"));
    await page
      .getByRole("button", { name: /^Some / })
      .first()
      .click();
    await you.finishes(() => you.press("Send"));
    await page.keyboard.press("/");
    await page.keyboard.type("erable s\n");
    await page.locator(".choice [aria-pressed=true]", { hasText: "Érable" }).waitFor();
    await you.finishes(() => page.keyboard.press("Enter"));
    while ((await page.locator("h1").textContent()) === "Name this picture") {
      await you.picks((await you.cards()).right);
      await you.finishes(() => you.press("Send"));
    }
    await you.inspects("You have seen them all");
    const votes = await admin.sheet("votes");
    assert.equal(votes.length, 23);
    assert.ok(
      votes.every(({ on_screen }) => on_screen.includes("|")) && votes.some(({ label }) => label === "none of these"),
    );

    await (await server.signUp("bob")).play();
    await admin.post("/api/refit");
    await you.follow("See your news");
    await you.sees("+50");
    await you.inspects("News");
    await you.follow("Ranking");
    await you.inspects("Ranking");
    await you.sees(`${markup} (you)`);
    await you.follow("Species");
    await you.inspects("Mastered");
    await page.locator("#me").click();
    await you.inspects("Your account");
    await you.type("Your password", password);
    await you.press("Delete my account");
    await you.reaches("Learn a few species");
    assert.deepEqual(
      (await admin.get("/api/players")).players.map((player) => player.name),
      ["admin", "bob"],
    );
  });

  test(`an administrator runs the project on a ${device}`, async (t) => {
    const server = await serve(t, { threshold: 0.75 });
    const [admin, player] = [await server.admin(), await server.signUp(markup)];
    await player.play(Infinity, ({ item, truth }) => ({ species: item % 4 ? [truth] : [truth, 1 + (truth % 6)] }));
    await admin.post("/api/refit");
    const you = await Visitor.open(t, server, device);
    const { page } = you;
    await you.logsIn("admin", server.adminPassword);
    await you.inspects("Over time");

    await you.follow("Queue");
    await you.inspects("The experts' queue");
    await page.locator(".tile").first().click();
    await you.inspects("Why");
    await you.sees(`${markup} said`);
    await you.picks((await you.cards()).right);
    const title = () => page.locator("h1").textContent();
    const first = await title();
    await you.finishes(() => you.press("Save and next"));
    await you.reaches("Why");
    assert.notEqual(await title(), first);
    await you.finishes(() => you.press("Back to the players"));
    await you.sees("Sent back");
    await you.follow("Spot check");
    await you.inspects("Spot check");
    await you.picks((await you.cards()).right);
    await you.press("Send");
    await you.sees("Experts agreed with 1 of 1");
    await you.press("I cannot tell");
    await you.sees("could not tell on 1");
    await you.follow("Progress");
    await you.sees("Experts agreed with 1 of 2");
    await you.follow("Pictures");
    await page.getByLabel("Status").selectOption("known");
    await you.finishes(() => you.press("Show"));
    await you.inspects("Pictures");
    assert.equal(await page.locator(".tile").count(), 2);
    await you.follow("By species");
    await you.inspects("By species");
    await you.follow("Quercus ilex");
    await you.sees("Likeliest species: Quercus ilex");
    await you.type("Part of the file", "0002");
    await you.finishes(() => you.press("Show"));
    await you.reaches("Pictures");
    assert.equal(await page.locator(".tile").count(), 1);
    await you.follow("Confusions");
    await you.inspects("The most confused pairs");
    await page.getByRole("link", { name: "See their pictures" }).first().click();
    await you.sees(/Likeliest species: .* or /);

    await you.follow("Project");
    await you.type("The name that goes", "rubrum");
    await you.press("Acer rubrum");
    await you.type("The name that stays", "opalus");
    await you.press("Acer opalus");
    await you.press("Merge");
    await you.sees(/votes of Acer rubrum go to Acer opalus. .*will get another label/);
    await you.press("Yes, merge the species");
    await you.sees("Acer rubrum is now Acer opalus");
    put(server.flags.data, "items/IMG_0042.MOV", "a film");
    await you.press("Look now");
    await you.sees("New: 0 pictures");
    await you.sees("It is not a JPEG");
    await you.press("Load priors.csv");
    await you.sees("the file lacked 0");
    await you.inspects("The project");
    for (const [label, name] of Object.entries({ Labels: /^labels.csv$/, "Download a backup": /^backup-.*db$/ })) {
      const [download] = await Promise.all([page.waitForEvent("download"), you.follow(label)]);
      assert.match(download.suggestedFilename(), name);
    }
    await you.follow("Log");
    await you.inspects("Log");
    await you.sees("Merged Acer rubrum into Acer opalus");

    await you.follow("Players");
    await you.inspects("Players");
    await you.press(markup);
    await you.inspects(markup);
    await you.press("Ban");
    await you.sees(/24 votes of .* will be set aside. .*will open again/);
    await you.press("Yes, ban the account");
    await you.sees("Banned.");
    const them = await Visitor.open(t, server, device);
    await them.logsIn(markup);
    await them.sees("This account is banned");
    await you.press(markup);
    await you.press("Erase");
    await you.press("Yes, erase the account");
    await you.sees("1 of 1 shown");
  });
}

for (const device of Object.keys(devices)) {
  test(`a player goes through an observation's photos on a ${device}`, async (t) => {
    const data = dataFolder({ items: 0, classified: false });
    ["a", "b", "c"].forEach((name, serial) => put(data, `items/${name}.jpg`, photo(trees[serial], 9)));
    put(data, "observations.csv", "picture,item\na.jpg,tree\nb.jpg,tree\nc.jpg,tree\n");
    const server = await serve(t, { data });
    await (await server.signUp("ann")).train();
    const you = await Visitor.open(t, server, device);
    await you.logsIn("ann");
    await you.sees("Photo 1 of 3");
    await you.inspects("Name this picture");
    await (device === "phone" ? you.swipes(".strip") : you.page.keyboard.press("ArrowRight"));
    await you.sees("Photo 2 of 3");
    await you.press("Next photo");
    await you.sees("Photo 3 of 3");
    await you.page.keyboard.press("z");
    await you.page.locator(".zoom img[src$='photo=2&size=zoom']").waitFor();
  });
}

test("when the server is away, the page says so and the answer can be sent again", async (t) => {
  const server = await serve(t);
  await (await server.signUp("ann")).train();
  const you = await Visitor.open(t, server);
  await you.logsIn("ann");
  await you.reaches("Name this picture");
  await you.picks((await you.cards()).right);
  await server.stop();
  await you.press("Send");
  await you.sees("cannot be reached");
  await server.start({ port: new URL(server.url).port });
  await you.finishes(() => you.press("Send"));
  assert.equal((await (await server.admin()).sheet("votes")).length, 1);
});
