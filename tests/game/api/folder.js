import assert from "node:assert/strict";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dataFolder, itemFile, newFolder, priors, put, truthOf } from "../support/folder.js";
import { photo } from "../support/pictures.js";
import { eventually, serve } from "../support/server.js";

test("pictures, species and scores that come later are picked up", async (t) => {
  const data = dataFolder({ items: 4, classified: false });
  const server = await serve(t, { data, "refit-seconds": 0.05 });
  const admin = await server.admin();
  assert.equal((await admin.task()).suggestions.length, 6);
  put(data, "examples/Zelkova serrata/1.jpg", photo("Zelkova serrata", 1));
  put(data, `items/${itemFile(4)}`, photo(truthOf(4), 8));
  put(data, "priors.csv", priors(5));
  await eventually(async () => (await admin.get("/api/items")).items.filter(({ label }) => label).length === 5);
  assert.equal((await admin.find("Zelkova serrata")).references.length, 1);
});

test("a project without a classifier is settled by its players alone", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 12, classified: false }) });
  for (const name of ["ann", "bob", "cat"]) {
    await (await server.signUp(name)).play();
  }
  const admin = await server.admin();
  await admin.post("/api/refit");
  const labels = await admin.sheet("labels");
  assert.deepEqual(
    labels.map(({ label, status }) => [label, status]),
    labels.map((_, item) => [truthOf(item), "validated"]),
  );
});

test("nobody is given a picture whose file is gone", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 3 }), threshold: 1 });
  const admin = await server.admin();
  const held = (await admin.task()).item;
  rmSync(join(server.flags.data, "items", itemFile(held)));
  rmSync(join(server.flags.data, "examples/Acer rubrum/2.jpg"));
  assert.match((await admin.post("/api/scan")).notes.join(), /jpg.* is gone/);
  const others = [0, 1, 2].filter((item) => item !== held);
  assert.deepEqual((await admin.play()).map(({ item }) => item).sort(), others);
  await admin.post("/api/refit");
  assert.deepEqual((await admin.get("/api/queue")).items.map(({ item }) => item).sort(), others);
});

test("while the folder is away, play is paused and no picture is used up", async (t) => {
  const server = await serve(t, { "refit-seconds": 0.05 });
  const [admin, ann, data] = [await server.admin(), await server.signUp("ann"), server.flags.data];
  const { item } = await ann.task();
  renameSync(data, `${data} away`);
  for (const leftBehind of [null, "items", "examples"]) {
    if (leftBehind) {
      mkdirSync(join(data, leftBehind), { recursive: true }); // As a disk's mount point is.
    }
    await ann.post(`/api/items/${item}/skip`);
    assert.deepEqual(await ann.post("/api/task"), { task: null, reason: "paused" });
    assert.deepEqual(await ann.post("/api/training"), { session: null, reason: "paused" });
    await admin.refused(422, /no folder called items|has no pictures/, "POST", "/api/scan");
    assert.match((await admin.warnings()).join(), /play is paused/);
  }
  rmSync(data, { recursive: true });
  renameSync(`${data} away`, data);
  assert.equal((await ann.task()).item, item);
  await eventually(async () => (await admin.warnings()).length === 0);
  assert.equal((await admin.get("/api/progress")).items.open, 24);
});

test("warnings are sentences that last as long as their causes", async (t) => {
  const server = await serve(t);
  const [admin, data] = [await server.admin(), server.flags.data];
  assert.deepEqual(await admin.warnings(), []);
  put(data, "items/new.jpg", photo("Acer rubrum", 99));
  put(data, "items/notes.txt", "a note");
  mkdirSync(join(data, "examples/Zelkova serrata"));
  rmSync(join(data, "items", itemFile(3)));
  await admin.post("/api/scan");
  await server.stop();
  await server.start();
  assert.deepEqual(await admin.warnings(), [
    'The file "items/notes.txt" is left out. The Project screen says why.',
    'The picture "0003.jpg" is gone from the folder. It keeps its votes, and is given to nobody.',
    'The picture "new.jpg" has no scores of its own in priors.csv.',
    'The species "Zelkova serrata" has no examples for players to learn from.',
  ]);
  await admin.ok("DELETE", "/api/items/3");
  assert.equal((await admin.warnings()).length, 3);
  rmSync(join(data, "items/notes.txt"));
  put(data, "priors.csv", `${priors(24)}new.jpg,Acer rubrum,0.5\n`);
  put(data, "examples/Zelkova serrata/0.jpg", photo("Zelkova serrata", 0));
  assert.deepEqual((await admin.post("/api/scan")).notes, []);
});

test("a fault in the folder is named, changes nothing, and keeps no project down", async (t) => {
  const server = await serve(t);
  const [admin, data] = [await server.admin(), server.flags.data];
  put(data, "items/new.jpg", photo("Acer rubrum", 99));
  put(data, "priors.csv", `${priors(24)}new.jpg,Acer rubrum,high\n`);
  await admin.refused(422, /priors.csv.*50.*high/, "POST", "/api/scan");
  await server.stop();
  await server.start();
  const { items, warnings } = await admin.get("/api/progress");
  assert.equal(items.open, 24);
  assert.match(warnings.join(), /priors.csv/);
  put(data, "priors.csv", "a,b,c\nx,y,z\n");
  await admin.refused(422, /^(?!.* --).*priors.csv/, "POST", "/api/scan");
  put(data, "priors.csv", priors(24));
  assert.equal((await admin.post("/api/scan")).items, 1);
});

test("scores that name none of the pictures are pointed out", async (t) => {
  const data = dataFolder({ items: 3 });
  put(data, "priors.csv", priors(3).replaceAll(".jpg", ""));
  assert.match((await (await (await serve(t, { data })).admin()).warnings()).join(), /3 pictures.*have no scores/);
});

test("a wrong folder or option is refused with its cause", async (t) => {
  await assert.rejects(serve(t, { data: join(newFolder(), "nowhere") }), /exit 2.*is not a folder/);
  await assert.rejects(serve(t, { data: newFolder() }), /exit 2.*no folder called items/s);
  await assert.rejects(
    serve(t, { data: dataFolder({ species: ["Acer rubrum"], classified: false }) }),
    /fewer than two species/,
  );
  await assert.rejects(serve(t, { origin: "game.example" }), /--origin must be/);
  const first = await serve(t);
  await assert.rejects(serve(t, { port: new URL(first.url).port }), /another --port/);
  await first.stop();
  const other = dataFolder({ items: 0, species: ["Fagus", "Ulmus"], classified: false });
  put(other, "items/other.jpg", photo("Acer rubrum", 99));
  await assert.rejects(first.start({ data: other }), /exit 2.*a --db of its own/s);
});

test("the demo has look-alike species, and a classifier that leaves work to do", async (t) => {
  const server = await serve(t, { data: null });
  const admin = await server.admin();
  await eventually(async () => (await admin.post("/api/scan")).waiting === 0);
  assert.equal((await admin.get("/api/species")).species.length, 37);
  const truth = readFileSync(`${server.flags.db}.pictures/truth.csv`, "utf8");
  const labels = await admin.sheet("labels");
  const accuracy = labels.filter(({ item, label }) => truth.includes(`${item},${label}\n`)).length / labels.length;
  assert.ok(accuracy > 0.6 && accuracy < 0.8, `${accuracy}`);
});

test("without a classifier, no vote shows through to a player or a spot check", async (t) => {
  const species = Array.from({ length: 25 }, (_, serial) => `Carex ${serial}`);
  const server = await serve(t, { data: dataFolder({ items: 1, species, classified: false }), threshold: 0.6 });
  const admin = await server.admin();
  for (const name of ["ann", "bob", "cat"]) {
    const player = await server.signUp(name);
    const task = await player.task();
    const known = (await player.get("/api/skills")).skills.filter(({ right }) => right >= 2);
    assert.deepEqual(
      (task?.suggestions ?? []).map((card) => card.name),
      task ? known.map((skill) => skill.species.name).sort() : [],
    );
    await player.play();
  }
  await admin.post("/api/refit");
  assert.deepEqual((await admin.post("/api/spot-check")).task.suggestions, []);
});

test("the tree follows its file, even upside down", async (t) => {
  const data = dataFolder({ classified: false });
  put(data, "taxonomy.csv", "label,parent\nAcer rubrum,Sapindaceae\nSapindaceae,Acer\nTilia cordata,Tilia\n");
  const admin = await (await serve(t, { data })).admin();
  put(data, "taxonomy.csv", "label,parent\nAcer rubrum,Acer\nAcer opalus,Acer\nAcer,Sapindaceae\n");
  await admin.post("/api/scan");
  const parent = async (name) => (await admin.find(name)).parent?.name;
  const parents = await Promise.all(["Acer rubrum", "Acer opalus", "Acer", "Sapindaceae", "Tilia cordata"].map(parent));
  assert.deepEqual(parents, ["Acer", "Acer", "Sapindaceae", undefined, "Tilia"]);
});

test("a species' name can become a genus' once it is merged away", async (t) => {
  const data = dataFolder({ species: ["Tilia", "Acer rubrum"], classified: false });
  const admin = await (await serve(t, { data })).admin();
  const old = await admin.find("Tilia");
  rmSync(join(data, "examples/Tilia"), { recursive: true });
  put(data, "examples/Tilia cordata/0.jpg", photo("Tilia cordata", 0));
  await admin.post("/api/scan");
  put(data, "taxonomy.csv", "label,parent\nTilia cordata,Tilia\n");
  await admin.refused(422, /merge that species/, "POST", "/api/scan");
  await admin.post(`/api/species/${old.id}/merge`, { into: (await admin.find("Tilia cordata")).id });
  await admin.post("/api/scan");
  assert.equal((await admin.find("Tilia cordata")).parent.name, "Tilia");
});

test("labels and file names that look like mistakes do not get in silently", async (t) => {
  const server = await serve(t);
  const [admin, data] = [await server.admin(), server.flags.data];
  put(data, "priors.csv", priors(24).replaceAll("Acer rubrum", "acer_rubrum"));
  await admin.refused(422, /acer_rubrum.*Acer rubrum.*spell them alike/, "POST", "/api/scan");
  put(data, "priors.csv", priors(24, 0.6, ["0", "1"]));
  await admin.refused(422, /no label in priors.csv/, "POST", "/api/scan");
  put(data, "priors.csv", priors(24).replaceAll("Acer rubrum", "Acer campestre"));
  writeFileSync(Buffer.from(`${data}/items/caf\xe9.jpg`, "latin1"), photo("Acer rubrum", 99));
  const { species, items, notes } = await admin.post("/api/scan");
  assert.deepEqual([species, items], [1, 0]);
  assert.match(notes.join(), /is left out.*Acer campestre.* has no examples/);
  assert.match((await admin.get("/api/left-out")).files[0].reason, /not UTF-8/);
});

test("a species that loses its reference picture gets another, which is no longer asked", async (t) => {
  const server = await serve(t);
  const admin = await server.admin();
  rmSync(join(server.flags.data, "examples/Acer rubrum/0.jpg"));
  await admin.post("/api/scan");
  const reference = await admin.get((await admin.find("Acer rubrum")).references[0]);
  for (const { picture } of (await admin.post("/api/training")).session.quizzes.flatMap((quiz) => quiz.questions)) {
    assert.notDeepEqual(await admin.get(picture), reference);
  }
});

test("a new batch of pictures can take the place of all the old ones", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 1 }) });
  rmSync(join(server.flags.data, "items", itemFile(0)));
  put(server.flags.data, "items/next.jpg", photo("Acer rubrum", 99));
  assert.equal((await (await server.admin()).post("/api/scan")).items, 1);
});
