import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { dataFolder, itemFile, newFolder, priors, put, truthOf } from "../support/folder.js";
import { photo, speciesIn } from "../support/pictures.js";
import { eventually, played, serve } from "../support/server.js";

const script = fileURLToPath(new URL("../support/features.js", import.meta.url));

function project() {
  const log = join(newFolder(), "log");
  writeFileSync(log, "");
  const flags = {
    data: dataFolder({ items: 12, classified: false }),
    "features-command": `node '${script}' '${log}'`,
    "refit-seconds": 0.05,
    threshold: 1,
  };
  return { flags, log, runs: () => readFileSync(log, "utf8").split("\n").slice(0, -1) };
}

const labelsOf = async (admin) => (await admin.sheet("labels")).map(({ label }) => label).join();
const truths = (count) => Array.from({ length: count }, (_, item) => truthOf(item)).join();

test("without priors, play waits for the features, and then has cards and quizzes", async (t) => {
  const { flags, log, runs } = project();
  writeFileSync(`${log}.wait`, "");
  const server = await serve(t, flags);
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  assert.deepEqual(await ann.post("/api/task"), { task: null, reason: "paused" });
  assert.match((await admin.warnings()).join(), /yet to find the features of 36 pictures/);
  rmSync(`${log}.wait`);
  await eventually(async () => (await ann.post("/api/task")).reason === "train_first");
  assert.equal(await labelsOf(admin), truths(12));
  assert.deepEqual(await admin.warnings(), []);
  const [task] = await ann.play(1);
  assert.ok(task.suggestions.some(({ name }) => name === truthOf(task.item)));

  put(flags.data, `items/${itemFile(12)}`, photo(truthOf(12), 16));
  await eventually(async () => (await labelsOf(admin)) === truths(13));
  put(flags.data, "observations.csv", `picture,item\n${itemFile(12)},pair\nside.jpg,pair\n`);
  put(flags.data, "items/side.jpg", photo(truthOf(12), 17));
  await eventually(() => runs().length === 3);
  assert.deepEqual(runs(), ["plain: 36", "plain: 1", "plain: 2"]);
});

test("features are kept across a restart, and another model replaces them all", async (t) => {
  const { flags, runs } = project();
  const server = await serve(t, flags);
  const model = "it's $(not) a; command";
  const restart = async (more, count) => {
    await eventually(() => server.output.split("all pictures have them").length > count);
    await server.stop();
    await server.start(more);
  };
  await restart({}, 1);
  await eventually(() => runs().length === 2);
  put(flags.data, "priors.csv", priors(1));
  await restart({ model }, 2);
  await restart({}, 3);
  await eventually(() => runs().length === 5);
  assert.deepEqual(runs(), ["plain: 36", "plain: 0", `${model}: 0`, `${model}: 36`, `${model}: 0`]);
  const admin = await server.admin();
  await eventually(async () => (await labelsOf(admin)) === truths(12));
});

test("play is paused from a change of model until the new scores are there", async (t) => {
  const { flags, log } = project();
  const server = await serve(t, flags);
  const ann = await server.signUp("ann");
  const reason = async () => (await ann.post("/api/task")).reason;
  await eventually(async () => (await reason()) === "train_first");
  await server.stop();
  writeFileSync(`${log}.wait`, "");
  await server.start({ model: "other" });
  await eventually(async () => (await reason()) === "paused");
  rmSync(`${log}.wait`);
  await eventually(async () => (await reason()) === "train_first");
});

test("if the command for features fails, the game says why and still plays", async (t) => {
  for (const [command, why] of [
    ["sh -c 'echo loading >&2; echo no network >&2; exit 2'", /get no features.*: no network/],
    ["no-such-command", /get no features.*not found/],
    ["echo", /get no features.*JSON/],
    [`sh -c 'echo "$0"' '{"model": "a", "identity": "b", "size": 2, "features": [[1]]}'`, /wrong number/],
  ]) {
    const server = await serve(t, { ...project().flags, "features-command": command });
    const [admin, ann] = [await server.admin(), await server.signUp("ann")];
    await eventually(async () => why.test((await admin.warnings()).join()));
    assert.match(server.output, why);
    assert.equal((await ann.play(1)).length, 1);
  }
});

test("a project with priors gets no features unless it names a model", async (t) => {
  const { flags, runs } = project();
  const { server } = await played(t, { ...flags, data: dataFolder({ items: 4 }) });
  await server.stop();
  assert.deepEqual(runs(), []);
});

test("a card's references come in the order of their likeness to the picture in question", async (t) => {
  const { flags } = project();
  // The sixth example is the second reference, and looks like a lime.
  put(flags.data, "examples/Acer rubrum/4.jpg", photo("Acer rubrum", 100));
  put(flags.data, "examples/Acer rubrum/5.jpg", photo("Tilia cordata", 101));
  const admin = await (await serve(t, flags)).admin();
  await eventually(async () => (await labelsOf(admin)) === truths(12));
  const { id } = await admin.find("Acer rubrum");
  const seen = new Set();
  for (const { picture } of (await admin.post("/api/training")).session.quizzes.flatMap((quiz) => quiz.questions)) {
    const asked = speciesIn(await admin.get(picture));
    const { references } = await admin.get(`${picture}/card?species=${id}`);
    seen.add(`${asked} is like ${speciesIn(await admin.get(references[0]))}`);
  }
  for (const { truth, item, suggestions } of await admin.play()) {
    const maple = suggestions.find((card) => card.id === id);
    if (maple && (truth === id || truthOf(item) === "Tilia cordata")) {
      assert.equal(speciesIn(await admin.get(maple.references[0])), truthOf(item));
      seen.add("a task");
    }
  }
  for (const pair of ["Acer rubrum is like Acer rubrum", "Tilia cordata is like Tilia cordata", "a task"]) {
    assert.ok(seen.has(pair), pair);
  }
});
