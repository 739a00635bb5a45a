import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dataFolder, drawing, itemFile, newFolder, priors, put, truthOf } from "../support/folder.js";
import { eventually, serve } from "../support/server.js";

test("pictures, species and scores that come later are picked up", async (t) => {
  const data = dataFolder({ items: 4, classified: false });
  const server = await serve(t, { data, "refit-seconds": 0.05 });
  const admin = await server.admin();
  assert.deepEqual((await admin.post("/api/task")).task.suggestions, []);
  put(data, "examples/Zelkova serrata/1.svg", drawing("Zelkova serrata", 1));
  put(data, `items/${itemFile(4)}`, drawing(truthOf(4), 4));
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
  const server = await serve(t, { data: dataFolder({ items: 3 }) });
  const admin = await server.admin();
  rmSync(join(server.flags.data, "items", itemFile(1)));
  rmSync(join(server.flags.data, "examples/Acer rubrum/2.svg"));
  assert.match((await admin.post("/api/scan")).notes.join(), /0001.svg.* is gone/);
  assert.deepEqual((await admin.play()).map(({ item }) => item).sort(), [0, 2]);
});

test("a fault in the folder is named, changes nothing, and keeps no project down", async (t) => {
  const server = await serve(t);
  const [admin, data] = [await server.admin(), server.flags.data];
  put(data, "items/new.svg", drawing("Acer rubrum", 1));
  put(data, "priors.csv", `${priors(24)}new.svg,Acer rubrum,high\n`);
  await admin.refused(422, /priors.csv.*50.*high/, "POST", "/api/scan");
  await server.stop();
  await server.start();
  const { items, warnings } = await admin.get("/api/progress");
  assert.equal(items.open, 24);
  assert.match(warnings.join(), /priors.csv/);
  put(data, "priors.csv", priors(24));
  assert.equal((await admin.post("/api/scan")).items, 1);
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
  const other = dataFolder({ items: 0, classified: false });
  put(other, "items/other.svg", drawing("Acer rubrum", 1));
  await assert.rejects(first.start({ data: other }), /exit 2.*a --db of its own/s);
});

test("the demo has look-alike species, and a classifier that leaves work to do", async (t) => {
  const server = await serve(t, { data: null });
  const admin = await server.admin();
  assert.equal((await admin.get("/api/species")).species.length, 37);
  const truth = readFileSync(`${server.flags.db}.pictures/truth.csv`, "utf8");
  const labels = await admin.sheet("labels");
  const accuracy = labels.filter(({ item, label }) => truth.includes(`${item},${label}\n`)).length / labels.length;
  assert.ok(accuracy > 0.6 && accuracy < 0.8, `${accuracy}`);
});
