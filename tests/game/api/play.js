import assert from "node:assert/strict";
import { test } from "node:test";
import { dataFolder, itemFile, truthOf } from "../support/folder.js";
import { trees } from "../support/pictures.js";
import { serve } from "../support/server.js";

test("a newcomer trains, identifies, and hears of it", async (t) => {
  const server = await serve(t);
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  assert.deepEqual(await ann.post("/api/task"), { task: null, reason: "train_first" });
  const feedback = await ann.train();
  assert.deepEqual(
    feedback.map(({ finished }) => finished),
    [...Array(35).fill(false), true],
  );
  assert.equal((await ann.get("/api/me")).points, 360);
  assert.equal((await ann.get("/api/skills")).skills.filter(({ mastered }) => mastered).length, trees.length);

  await ann.play();
  await (await server.signUp("bob")).play();
  await admin.post("/api/refit");
  const labels = await admin.sheet("labels");
  assert.deepEqual(
    labels.map(({ item, label }) => [item, label]),
    labels.map((_, item) => [itemFile(item), truthOf(item)]),
  );
  const { news } = await ann.get("/api/news");
  assert.ok(news.length > 12);
  for (const { item, label, vote, points, unread } of news) {
    assert.deepEqual([label.name, vote[0].name, points, unread], [truthOf(item), truthOf(item), 50, true]);
  }
  await ann.put("/api/news/read", { id: news[2].id });
  assert.equal((await ann.get("/api/me")).unread, 2);
  const [leader] = (await ann.get("/api/ranking")).ranking;
  assert.deepEqual([leader.name, leader.points], ["ann", 360 + 50 * news.length]);
});

test("the first answer stands, hesitation shares its points, and a mistake earns none", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  const { session } = await ann.post("/api/training");
  assert.ok((await ann.train((right, wrong) => [right, wrong])).every(({ points }) => points === 5));
  const again = await ann.post("/api/answers", {
    session: session.number,
    quiz: 0,
    question: 0,
    species: [session.quizzes[0].choices[0].id],
  });
  assert.deepEqual([again.points, again.repeated], [5, true]);
  assert.ok((await ann.train((right, wrong) => [wrong])).every(({ points }) => points === 0));
  assert.ok((await ann.get("/api/skills")).skills.every(({ mastered }) => !mastered));
});

test("each kind of vote is recorded with what was on offer", async (t) => {
  const server = await serve(t, { threshold: 1 });
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  const { item } = await ann.task();
  const [rubrum, opalus, ilex] = await Promise.all(trees.slice(0, 3).map(async (name) => (await ann.find(name)).id));
  const recorded = async (vote) => {
    await ann.put(`/api/items/${item}/vote`, vote);
    const [{ label, choices, shown, on_screen }, ...others] = await admin.sheet("votes");
    assert.deepEqual(others, []);
    return [label, choices, shown, on_screen];
  };
  const [offered, both] = [[rubrum, opalus], "Acer opalus|Acer rubrum"];
  assert.deepEqual(await recorded({ species: [rubrum], offered }), ["Acer rubrum", both, "", both]);
  assert.deepEqual(await recorded({ species: offered, offered, shown: opalus }), [both, both, "Acer opalus", both]);
  assert.deepEqual(await recorded({ species: [ilex], offered }), ["Quercus ilex", "", "", both]);
  assert.deepEqual(await recorded({ species: [ilex], offered: [ilex] }), [
    "Quercus ilex",
    "",
    "Quercus ilex",
    "Quercus ilex",
  ]);
  assert.deepEqual(await recorded({ group: (await ann.find("Acer")).id, offered }), ["Acer", "", "", both]);
  assert.deepEqual(await recorded({ species: [0], offered }), ["none of these", "", "", both]);
  await ann.refused(400, /must name/, "PUT", `/api/items/${item}/vote`, {});
  await ann.refused(400, /not both/, "PUT", `/api/items/${item}/vote`, { species: [ilex], group: 0 });
  await ann.refused(409, /not your task/, "PUT", `/api/items/${item ^ 1}/vote`, { species: [ilex] });
});

test("a task stays until it is skipped, and retraining leaves the session as it is", async (t) => {
  const ann = await (await serve(t, { data: dataFolder({ items: 2 }) })).signUp("ann");
  const { item, truth } = await ann.task();
  await ann.post(`/api/items/${item ^ 1}/skip`);
  const training = (await ann.post("/api/training")).session;
  const { session } = await ann.post(`/api/items/${item}/retraining`);
  assert.ok(session.quizzes[0].choices.some(({ id }) => id === truth));
  await ann.train(undefined, session);
  assert.equal((await ann.post("/api/training")).session.number, training.number);
  assert.equal((await ann.task()).item, item);
  await ann.post(`/api/items/${item}/skip`);
  assert.deepEqual(
    (await ann.play()).map((task) => task.item),
    [item ^ 1],
  );
});

test("a search takes the starts of words, and no syntax", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  const names = async (typed) =>
    (await ann.get(`/api/search?q=${encodeURIComponent(typed)}`)).found.map(({ name }) => name);
  assert.deepEqual(await names("ac"), ["Acer", "Acer opalus", "Acer rubrum"]);
  assert.deepEqual(await names("ROB  q"), ["Quercus robur"]);
  assert.deepEqual(await names("erable s"), ["Érable à sucre"]);
  for (const typed of ["", '"', "*", "acer OR tilia", "name:acer", "'; DROP TABLE search --", "(", "\0"]) {
    assert.deepEqual(await names(typed), [], typed);
  }
  await ann.refused(400, /100 bytes/, "GET", `/api/search?q=${"a".repeat(101)}`);
});
