import assert from "node:assert/strict";
import { test } from "node:test";
import { dataFolder, itemFile, priors, put, truthOf } from "../support/folder.js";
import { played, serve } from "../support/server.js";

test("the reports show progress, confusions and quality", async (t) => {
  const { server, admin } = await played(t, { threshold: 0.99 });
  const { species } = await admin.get("/api/species");
  assert.deepEqual(
    species.slice(1).map(({ items, examples }) => [items.open + items.validated + items.needs_expert, examples]),
    Array(6).fill([4, 3]),
  );
  const [rubrum, opalus] = [(await admin.find("Acer rubrum")).id, (await admin.find("Acer opalus")).id];
  const muddler = await server.signUp("bob");
  for (let session = 0; session < 5; ++session) {
    await muddler.train((right) => [right === rubrum ? opalus : right]);
  }
  await admin.post("/api/refit");
  const progress = await admin.get("/api/progress");
  assert.deepEqual(
    [progress.players, progress.votes, progress.history.at(-1).settled],
    [2, 24, progress.items.validated],
  );
  assert.deepEqual(
    (await admin.get("/api/confusions")).confusions[0].species.map(({ id }) => id),
    [opalus, rubrum],
  );
  const [, ann, bob] = (await admin.get("/api/players")).players;
  assert.ok(ann.quality.accuracy > 0.8);
  assert.deepEqual([bob.quality.accuracy, bob.quality.mastered], [null, 5]);
});

test("accounts that make the same mistakes are pointed out", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 140 }), threshold: 1 });
  const admin = await server.admin();
  for (const name of ["ann", "bob", "cat", "dan", "eve", "eve again", "eve's aunt"]) {
    const wrong = (task) => name.startsWith("eve") && task.item % 7 < 2;
    await (
      await server.signUp(name)
    ).play(Infinity, (task) => ({ species: [wrong(task) ? 1 + ((task.truth + (task.item % 5)) % 6) : task.truth] }));
  }
  assert.equal((await admin.post("/api/refit", { full: true })).fit, "full");
  const flagged = (await admin.get("/api/players")).players.map(({ name, quality }) => [
    name,
    [...quality.linked, ...quality.twins],
  ]);
  assert.deepEqual(Object.fromEntries(flagged).eve, ["eve again", "eve's aunt"]);
});

test("a ban sets votes aside until it is lifted", async (t) => {
  const { admin, ann } = await played(t);
  const votes = await admin.sheet("votes");
  assert.ok((await admin.get("/api/progress")).items.validated > 0);
  await admin.put(`/api/players/${ann.id}/ban`, { banned: true });
  assert.deepEqual(await admin.sheet("votes"), []);
  assert.equal((await admin.get("/api/progress")).items.validated, 0);
  assert.equal((await ann.get("/api/me")).banned, true);
  await admin.put(`/api/players/${ann.id}/ban`, { banned: false });
  assert.deepEqual(await admin.sheet("votes"), votes);
});

test("a merged species and a removed picture stay so, whatever the folder has", async (t) => {
  const { server, admin } = await played(t);
  const [from, into] = [await admin.find("Acer rubrum"), await admin.find("Acer opalus")];
  await admin.refused(400, /two different/, "POST", `/api/species/${from.id}/merge`, { into: from.id });
  await admin.post(`/api/species/${from.id}/merge`, { into: into.id });
  await admin.refused(409, /already/, "POST", `/api/species/${from.id}/merge`, { into: into.id });
  await admin.ok("DELETE", "/api/items/2");
  await server.stop();
  await server.start();
  const labels = await admin.sheet("labels");
  assert.deepEqual([labels.length, labels.filter(({ label }) => label === into.name).length], [23, 8]);
  assert.deepEqual(
    (await admin.get("/api/search?q=rubrum")).found.map(({ name }) => name),
    [into.name],
  );
  await admin.refused(404, /removed/, "GET", "/api/items/2/picture");
});

test("a retrained classifier replaces all scores but those of what it has learned", async (t) => {
  const server = await serve(t, { threshold: 1 });
  const [admin, data] = [await server.admin(), server.flags.data];
  const sureness = async () => (await admin.sheet("labels")).slice(0, 2).map(({ probability }) => Number(probability));
  const before = await sureness();
  put(data, "priors.csv", priors(24, 0.97));
  await admin.post("/api/scan");
  assert.deepEqual(await sureness(), before);
  await admin.refused(422, /trained_on.csv/, "POST", "/api/classifier", { trained_on: "listed" });
  put(data, "trained_on.csv", `item,label\n${itemFile(0)},${truthOf(0)}\n`);
  assert.deepEqual(await admin.post("/api/classifier", { trained_on: "listed" }), {
    replaced: 23,
    kept: 1,
    lacking: 0,
  });
  const [kept, replaced] = await sureness();
  assert.ok(Math.abs(kept - before[0]) < 0.02 && replaced > before[1] + 0.2);
  await admin.put("/api/items/5/label", { species: [1] });
  put(data, "priors.csv", priors(20, 0.8));
  assert.deepEqual(await admin.post("/api/classifier", { trained_on: "settled" }), {
    replaced: 19,
    kept: 1,
    lacking: 4,
  });
});

test("a ban and a merge say first what they will change, and the log says who made them", async (t) => {
  const { admin, ann } = await played(t);
  const settled = async () => (await admin.sheet("labels")).filter(({ status }) => status === "validated");
  const [before, path] = [await settled(), `/api/players/${ann.id}/ban`];
  assert.deepEqual(await admin.get(path), { votes: 24, reopened: before.length, settled: 0, relabelled: 0 });
  assert.deepEqual(await settled(), before);
  await admin.put(path, { banned: true });
  const lifting = await admin.get(path);
  await admin.put(path, { banned: false });
  assert.deepEqual(lifting, { votes: 24, reopened: 0, settled: (await settled()).length, relabelled: 0 });

  const [from, into, earlier] = [await admin.find("Acer rubrum"), await admin.find("Acer opalus"), await settled()];
  const merging = await admin.get(`/api/species/${from.id}/merge?into=${into.id}`);
  assert.deepEqual([merging.votes, merging.relabelled], [4, earlier.filter(({ label }) => label === from.name).length]);
  await admin.post(`/api/species/${from.id}/merge`, { into: into.id });
  assert.equal((await settled()).length, earlier.length + merging.settled - merging.reopened);

  await admin.put("/api/items/2/label", { species: [into.id] });
  const log = async () =>
    (await admin.get("/api/log")).log.map(({ by, action, file, player, detail }) => [
      by,
      action,
      file ?? player,
      detail,
    ]);
  assert.deepEqual(await log(), [
    ["admin", "label", "0002.jpg", "Acer opalus"],
    ["admin", "merge", null, "Acer rubrum into Acer opalus"],
    ["admin", "lift_ban", "ann", ""],
    ["admin", "ban", "ann", ""],
  ]);
  await admin.ok("DELETE", `/api/players/${ann.id}`);
  assert.ok(!(await log()).flat().includes("ann"));
});
