// What the page says of answers, points and searches is so.

import assert from "node:assert/strict";
import { test } from "node:test";
import { dataFolder } from "../support/folder.js";
import { eventually, played, serve } from "../support/server.js";
import { Visitor } from "../support/visitor.js";

test("a wrong answer is not credited with the points of another picture", async (t) => {
  const server = await serve(t, { threshold: 1 });
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  const [{ item, truth }] = await ann.play(1);
  const you = await Visitor.as(t, ann, "identify");
  await admin.put(`/api/items/${item}/label`, { species: [truth] });
  await you.picks((await you.cards()).wrong);
  await you.finishes(() => you.press("Send"));
  const { fate, credit } = (await ann.get("/api/history")).news[0];
  assert.deepEqual([fate, await you.text(".receipt .fate")], ["waiting", `Waiting +${credit}`]);
  assert.doesNotMatch(await you.text("body"), /\+50/);
});

test("a quiz's summary counts answers from before a reload, and hedged ones as partly right", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  const you = await Visitor.as(t, ann, "train");
  await you.picks((await you.cards()).wrong);
  await you.finishes(() => you.reaches("That was").then(() => you.press("Next")));
  await you.press("Not sure? Pick several");
  const { right, wrong } = await you.cards();
  await you.picks(right);
  await you.picks(wrong);
  await you.finishes(() => you.press("Answer"));
  assert.equal(await you.text(".receipt"), "Partly right: it was one of your 2+5");
  await you.finishes(() => you.press("Next"));
  await you.press("Not sure? Pick several");
  const all = await you.page.locator(".choice [aria-pressed]").all();
  for (const card of all) {
    await you.picks(card);
  }
  await you.finishes(() => you.press("Answer"));
  await you.sees(`Partly right: it was one of your ${all.length}`);
  await you.page.reload();
  await you.answersRight();
  const { quiz_answers, points } = await ann.get("/api/me");
  await you.sees(`${quiz_answers - 3} of ${quiz_answers} right`);
  await you.sees("2 partly right");
  await you.sees(`+${points} points`);
});

test("a repeated answer shows no points, and the header has those of the first", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  const [you, twin] = [await Visitor.as(t, ann, "train"), await Visitor.as(t, ann, "train")];
  await twin.picks((await twin.cards()).right);
  await twin.sees("+10");
  await you.picks((await you.cards()).right);
  await you.sees("You had answered that one");
  assert.doesNotMatch(await you.text(".receipt"), /\+/);
  assert.equal(await you.text("#points"), "10 points");
});

test("points that are taken back come with a notice and a reason", async (t) => {
  const server = await serve(t, { threshold: 1 });
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  const [{ item, truth }] = await ann.play(1);
  await admin.put(`/api/items/${item}/label`, { species: [truth] });
  const you = await Visitor.as(t, ann, "news");
  await you.sees("Validated +50");
  await admin.put(`/api/items/${item}/label`, { species: [1 + (truth % 6)] });
  await you.follow("Home");
  await you.sees("50 points were taken back. Answers shows why.");
  await you.finishes(() => you.follow("50 points were taken back. See why"));
  assert.match(await you.text(".entry"), /Not right.*It is .*50 points were taken back/);
  await eventually(async () => (await ann.get("/api/me")).lost === 0);
});

test("only the news that was shown is marked as read, and the rest can be reached", async (t) => {
  const { ann } = await played(t, { data: dataFolder({ items: 120 }), threshold: 0.75 });
  const { updates } = await ann.get("/api/me");
  assert.ok(updates > 50 && updates !== 100);
  const you = await Visitor.as(t, ann, "news");
  for (let shown = 50; shown < updates; shown += 50) {
    await you.sees(`${shown} of ${updates} shown`);
    await you.sees(`${updates - shown} new`);
    assert.equal((await ann.get("/api/me")).updates, updates - shown);
    await you.press("Show more");
  }
  await you.page.locator(".badge").waitFor({ state: "detached" });
  assert.equal(await you.page.locator(".entry").count(), updates);
});

test("a search says how many it has not shown, and no genus of one species is offered", async (t) => {
  const oaks = Array.from({ length: 38 }, (_, serial) => `Quercus ${10 + serial}`);
  const ann = await (
    await serve(t, { data: dataFolder({ species: ["Ginkgo biloba", ...oaks], items: 1 }) })
  ).signUp("ann");
  await ann.task();
  const you = await Visitor.as(t, ann, "identify");
  await you.press("Search");
  assert.deepEqual(await you.page.locator("dialog .chip .species").allTextContents(), ["Quercus"]);
  const matches = () => you.page.locator(".match .caption").allTextContents();
  await you.type("Name of a species", "querc");
  await you.sees("20 of 39 shown");
  await you.press("Show more");
  await you.sees("Quercus 47");
  assert.deepEqual(await matches(), ["Any Quercus", ...oaks]);
  await you.type("Name of a species", "gink");
  await you.page.locator(".match", { hasText: "Ginkgo" }).waitFor();
  assert.deepEqual(await matches(), ["Ginkgo biloba"]);
});

test("a quiz that an organiser's change has ended says so, and another starts", async (t) => {
  const server = await serve(t);
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  const you = await Visitor.as(t, ann, "train");
  const { right } = await you.cards();
  await admin.post("/api/species/1/merge", { into: 2 });
  await you.finishes(() => you.picks(right));
  assert.match(await you.text("#notices"), /That quiz has ended, since the project changed/);
  assert.doesNotMatch(await you.text("body"), /\bban/);
  assert.equal(await you.page.locator(".choice").count(), 5);
});
