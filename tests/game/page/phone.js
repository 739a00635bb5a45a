// All that a player needs is in sight on a screen of 390 by 720.

import assert from "node:assert/strict";
import { test } from "node:test";
import { dataFolder } from "../support/folder.js";
import { serve } from "../support/server.js";
import { Visitor } from "../support/visitor.js";

const species = [
  "Acer pseudoplatanus",
  "Liriodendron tulipifera",
  "Metasequoia glyptostroboides",
  "Quercus castaneifolia",
  "Quercus phillyraeoides",
  "Liquidambar styraciflua",
  "Eucalyptus glaucescens",
  "Pterocarya stenoptera",
  "African giant swallowtail",
  "Ginkgo biloba",
];

async function atTask(t) {
  const ann = await (await serve(t, { data: dataFolder({ species, items: 20 }) })).signUp("ann");
  const task = await ann.task();
  return { ann, task, you: await Visitor.as(t, ann, "identify") };
}

test("ten cards are in sight beside the picture, and no name breaks within a word", async (t) => {
  const { you, task } = await atTask(t);
  await you.opens(`practise/${task.item},1,2,3,4,5,6,7,8,9,10`);
  assert.equal(await you.page.locator(".choice").count(), 10);
  await you.seesWhole(".choice, .photos, .prompt, .actions .chip");
  assert.ok((await you.page.locator(".photos").boundingBox()).height >= 200);
  const broken = await you.page.locator(".choice .species").evaluateAll((names) =>
    names.flatMap((name) =>
      [...name.textContent.matchAll(/\S+/g)].flatMap(({ 0: word, index }) => {
        const range = name.ownerDocument.createRange();
        range.setStart(name.firstChild, index);
        range.setEnd(name.firstChild, index + word.length);
        const lines = range.getClientRects();
        return lines.length > 1 || lines[0].width > name.closest(".choice").clientWidth ? [word] : [];
      }),
    ),
  );
  assert.deepEqual(broken, []);
});

test("the instructions and the search are in sight, and a search replaces the pick", async (t) => {
  const { you, task } = await atTask(t);
  await you.seesWhole(".prompt p, .choice, .actions button");
  await you.picks((await you.cards()).right);
  const other = species.find((name) => !task.suggestions.some((card) => card.name === name));
  await you.press("Search");
  await you.press(other);
  assert.deepEqual(await you.page.locator("[aria-pressed=true] .species").allTextContents(), [other]);
  await you.seesWhole(".choice");
});

test("a notice leaves the points in sight", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  const you = await Visitor.as(t, ann, "ranking");
  await ann.train();
  await you.opens("identify");
  const [notice, points] = await Promise.all(
    ["#notices p", "#points"].map((part) => you.page.locator(part).first().boundingBox()),
  );
  assert.ok(notice.y >= points.y + points.height);
});
