// Taps and keys do what was meant, and no more.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { dataFolder } from "../support/folder.js";
import { password, serve } from "../support/server.js";
import { Visitor } from "../support/visitor.js";

test("a double tap on a card or on Next answers one question", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  const answers = async () => (await ann.get("/api/me")).quiz_answers;
  const you = await Visitor.as(t, ann, "train");
  await you.doubleTaps((await you.cards()).right);
  assert.equal(await answers(), 1);
  await you.doubleTaps((await you.cards()).wrong);
  await you.reaches("That was");
  assert.equal(await you.page.locator("dialog").count(), 0);
  await you.doubleTaps(you.page.getByRole("button", { name: "Next" }));
  assert.deepEqual([await answers(), await you.page.locator("[aria-pressed=true]").count()], [2, 0]);

  const key = await (await you.cards()).right.getAttribute("aria-keyshortcuts");
  await Promise.all([you.page.keyboard.press(key), sleep(150).then(() => you.page.keyboard.press(key))]);
  await sleep(500);
  assert.equal(await answers(), 3);
});

test("a double tap on Skip discards one picture, and one on a card leaves it picked", async (t) => {
  const ann = await (await serve(t, { data: dataFolder({ items: 4 }) })).signUp("ann");
  await ann.task();
  const you = await Visitor.as(t, ann, "identify");
  await you.doubleTaps(you.page.getByRole("button", { name: "Skip" }));
  const { right } = await you.cards();
  await you.doubleTaps(right);
  assert.equal(await right.getAttribute("aria-pressed"), "true");
  assert.equal((await ann.play()).length, 3);
});

test("a name that is typed anywhere starts a search, and a space after it sends nothing", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  const { item } = await ann.task();
  const you = await Visitor.as(t, ann, "identify", "desktop");
  await you.settles();
  await you.page.keyboard.type("quercus ilex", { delay: 30 });
  assert.equal(await you.page.getByLabel("Name of a species").inputValue(), "quercus ilex");
  await you.page.keyboard.press("Enter");
  await you.page.locator(".choice [aria-pressed=true]", { hasText: "Quercus ilex" }).waitFor();
  await sleep(1100);
  await you.keys(" ");
  await sleep(300);
  assert.deepEqual([(await ann.task()).item, (await ann.get("/api/me")).votes], [item, 0]);

  await you.press("Practise");
  await you.reaches("Which species is this?");
  await you.settles();
  const before = (await ann.get("/api/me")).quiz_answers;
  await you.page.keyboard.type("hesperis 12", { delay: 30 });
  await sleep(300);
  assert.equal((await ann.get("/api/me")).quiz_answers, before);
});

test("a skip counts after the picture's time has run out", async (t) => {
  const ann = await (await serve(t, { data: dataFolder({ items: 1 }), "task-seconds": 0.2 })).signUp("ann");
  await ann.task();
  const you = await Visitor.as(t, ann, "identify");
  await sleep(300);
  await you.press("Skip");
  await you.reaches("You have seen them all");
});

test("Back closes the zoom, and then leaves the screen", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  await ann.task();
  const you = await Visitor.as(t, ann, "identify");
  const { right } = await you.cards();
  await you.picks(right);
  await you.press("The picture to identify: zoom");
  await you.page.goBack();
  await you.page.locator("dialog").waitFor({ state: "detached" });
  assert.equal(await right.getAttribute("aria-pressed"), "true");
  await you.press("The picture to identify: zoom");
  await you.press("Close");
  await you.page.goBack();
  await you.reaches("Hello");
});

test("practice is on the cards on screen, and has a way back", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  await ann.task();
  const you = await Visitor.as(t, ann, "identify");
  const names = async () => (await you.page.locator(".choice .species").allTextContents()).sort();
  const source = () => you.page.locator(".photos img").getAttribute("src");
  const picture = await source();
  for (const leave of [() => you.follow("Back to the picture"), () => you.page.goBack()]) {
    const other = (await names()).includes("Tilia cordata") ? "Acer rubrum" : "Tilia cordata";
    await you.press("Search");
    await you.press(other);
    const cards = await names();
    await you.finishes(() => you.press("Practise"));
    assert.deepEqual(await names(), cards);
    await you.finishes(leave);
    assert.equal(await source(), picture);
  }
});

test("signing up after a logout starts at the beginning", async (t) => {
  const you = await Visitor.as(t, await (await serve(t)).signUp("ann"), "account");
  await you.press("Log out");
  await you.type("Name, which", "bob");
  await you.type("Password, of", password);
  await you.press("Start playing");
  await you.reaches("Welcome, bob");
});
