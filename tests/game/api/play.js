import assert from "node:assert/strict";
import { test } from "node:test";
import { dataFolder, itemFile, put, truthOf } from "../support/folder.js";
import { trees } from "../support/pictures.js";
import { serve } from "../support/server.js";

test("a newcomer trains, identifies, and hears of it", async (t) => {
  const server = await serve(t);
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  assert.deepEqual(await ann.post("/api/task"), { task: null, reason: "train_first" });
  const feedback = await ann.train();
  assert.deepEqual(
    feedback.map(({ finished }) => finished),
    [...Array(feedback.length - 1).fill(false), true],
  );
  assert.equal((await ann.get("/api/me")).points, 10 * feedback.length);
  assert.deepEqual(
    (await ann.get("/api/skills")).skills.map(({ species, mastered }) => [species.id, mastered]),
    [...new Set(feedback.map(({ truth }) => truth))].sort().map((id) => [id, true]),
  );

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
  const credit = (await ann.get("/api/history")).news.reduce((sum, entry) => sum + entry.credit, 0);
  const [leader] = (await ann.get("/api/ranking")).ranking;
  assert.deepEqual([leader.name, leader.points], ["ann", 10 * feedback.length + 50 * news.length + credit]);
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
  const [rubrum, opalus, ilex] = await Promise.all(trees.slice(0, 3).map(async (name) => (await ann.find(name)).id));
  const recorded = async (vote) => {
    const path = `/api/items/${(await ann.task()).item}/vote`;
    await ann.put(path, { species: [opalus] });
    await ann.put(path, vote);
    const [{ label, choices, shown, on_screen }, ...others] = await admin.sheet("votes");
    assert.deepEqual(others, []);
    await ann.ok("DELETE", path);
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
  const { item } = await ann.task();
  await ann.refused(400, /must name/, "PUT", `/api/items/${item}/vote`, {});
  await ann.refused(400, /not both/, "PUT", `/api/items/${item}/vote`, { species: [ilex], group: 0 });
  await admin.refused(409, /not your task/, "PUT", `/api/items/${item}/vote`, { species: [ilex] });
});

test("a task stays until it is skipped, and practice on its cards leaves the session as it is", async (t) => {
  const ann = await (await serve(t, { data: dataFolder({ items: 2 }) })).signUp("ann");
  const { item, suggestions } = await ann.task();
  await ann.post(`/api/items/${item ^ 1}/skip`);
  const training = (await ann.post("/api/training")).session;
  const practise = (body) => ann.post(`/api/items/${item}/retraining`, body);
  const taught = async (body) => (await practise(body)).session.quizzes[0].choices.map(({ id }) => id);
  assert.deepEqual(
    await taught(),
    suggestions.map(({ id }) => id),
  );
  assert.deepEqual((await taught({ species: [1, 4, 6] })).sort(), [1, 4, 6]);
  await ann.train(undefined, practise);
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

test("species.csv gives common names and notes, and its faults are named", async (t) => {
  const data = dataFolder({ items: 2 });
  put(
    data,
    "species.csv",
    'label,common_name,note\nAcer rubrum,Red maple,"Three lobes, or five."\nTilia cordata,,\nUlmus,Elm,\n',
  );
  const admin = await (await serve(t, { data })).admin();
  const maples = async () =>
    (await admin.get("/api/search?q=maple")).found.map(({ name, common_name, note }) => [name, common_name, note]);
  assert.deepEqual(await maples(), [["Acer rubrum", "Red maple", "Three lobes, or five."]]);
  assert.match((await admin.warnings()).join(), /species.csv has 1 name that the project lacks, such as "Ulmus"/);
  for (const [text, fault] of [
    ["label,colour\nAcer opalus,green\n", /no column common_name or note/],
    [`label,note\nAcer opalus,${"long ".repeat(90)}\n`, /the note has 449 characters, and may have 400/],
    ["label,note\nAcer opalus,One.\nAcer opalus,Two.\n", /another row above/],
  ]) {
    put(data, "species.csv", text);
    await admin.refused(422, fault, "POST", "/api/scan");
  }
  put(data, "species.csv", "species,vernacularName\nAcer opalus,Italian maple\n");
  await admin.post("/api/scan");
  assert.deepEqual(await maples(), [["Acer opalus", "Italian maple", ""]]);
  assert.deepEqual(
    (await admin.get("/api/gallery?from=5")).found.map(({ name }) => name),
    ["Érable à sucre"],
  );
});

test("a project keeps its title", async (t) => {
  const server = await serve(t);
  const title = async (flags) =>
    (await server.stop(), await server.start(flags), await server.visitor.get("/api")).title;
  assert.equal(await title({}), "The Species Game");
  assert.equal(await title({ title: "Moths of Kent" }), "Moths of Kent");
  assert.equal(await title({}), "Moths of Kent");
  await assert.rejects(title({ title: " " }), /--title must have 1 to 60/);
});
