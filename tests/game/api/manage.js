import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { dataFolder, itemFile, newFolder, priors, put, truthOf } from "../support/folder.js";
import { program, serve } from "../support/server.js";

async function played(t, flags = { threshold: 0.75 }) {
  const server = await serve(t, flags);
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  await ann.play();
  await admin.post("/api/refit");
  return { server, admin, ann };
}

test("what the crowd cannot settle goes to the experts, who can see why", async (t) => {
  const { admin, ann } = await played(t, { threshold: 1 });
  const { items, waiting } = await admin.get("/api/queue");
  assert.equal(waiting, 24);
  const path = `/api/items/${items[0].item}`;
  const { explanation: why, candidates } = await admin.get(path);
  assert.deepEqual([why.votes[0].player, why.votes[0].answer.name], ["ann", truthOf(items[0].item)]);
  assert.ok(Math.abs(why.prior + why.votes[0].log_odds + why.adjustment - why.log_odds) < 1e-4);
  assert.ok(Math.abs(why.log_odds - Math.log(candidates[0].probability / candidates[1].probability)) < 0.1);

  assert.equal((await admin.put(`${path}/label`, { species: [why.votes[0].answer.id] })).status, "known");
  assert.equal((await admin.get("/api/queue")).waiting, 23);
  assert.equal((await ann.get("/api/news")).news[0].points, 50);
  await admin.put(`${path}/label`, {});
  assert.deepEqual(
    (await ann.get("/api/news")).news.map(({ withdrawn, points }) => [withdrawn, points]),
    [[true, 0]],
  );
  const maples = (await admin.find("Acer rubrum")).parent.id;
  assert.equal((await admin.put(`${path}/label`, { group: maples })).taxon.kind, "group");
});

test("spot checks cannot be chosen, and measure the precision", async (t) => {
  const { admin } = await played(t);
  for (const agrees of [true, true, false]) {
    const { task } = await admin.post("/api/spot-check");
    assert.deepEqual(await admin.post("/api/spot-check"), { task });
    const species = [agrees ? (await admin.find(truthOf(task.item))).id : 0];
    await admin.refused(409, /not your spot check/, "PUT", `/api/items/${task.item ^ 1}/spot-check`, { species });
    assert.equal((await admin.put(`/api/items/${task.item}/spot-check`, { species })).agreed, agrees);
  }
  const { precision, items } = await admin.get("/api/progress");
  assert.deepEqual([precision.checked, precision.right, items.known], [3, 2, 3]);
  assert.ok(Math.abs(precision.low - 0.0943) < 1e-3);
});

test("the reports show progress, confusions and quality", async (t) => {
  const { server, admin } = await played(t, { threshold: 0.99 });
  const [rubrum, opalus] = [(await admin.find("Acer rubrum")).id, (await admin.find("Acer opalus")).id];
  await (await server.signUp("bob")).train((right) => [right === rubrum ? opalus : right]);
  await admin.post("/api/refit");
  const progress = await admin.get("/api/progress");
  assert.deepEqual(
    [progress.players, progress.votes, progress.history.at(-1).settled],
    [2, 24, progress.items.validated],
  );
  const { species } = await admin.get("/api/species");
  assert.deepEqual(
    species.slice(1).map(({ items, examples }) => [items.open + items.validated + items.needs_expert, examples]),
    Array(6).fill([4, 3]),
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
  assert.deepEqual(await admin.post("/api/classifier", { trained_on: "listed" }), { replaced: 23, kept: 1 });
  const [kept, replaced] = await sureness();
  assert.ok(Math.abs(kept - before[0]) < 0.02 && replaced > before[1] + 0.2);
  await admin.put("/api/items/5/label", { species: [1] });
  assert.deepEqual(await admin.post("/api/classifier", { trained_on: "settled" }), { replaced: 23, kept: 1 });
});

test("aggregate reads the exports, and no name becomes a formula", async (t) => {
  const server = await serve(t, { threshold: 1 });
  const admin = await server.admin();
  await (await server.signUp('=1+2,"x"')).play();
  await (
    await server.signUp("bob")
  ).play(
    6,
    ({ item, truth, suggestions }) =>
      [{ species: [truth, 1 + (truth % 6)] }, { group: suggestions[0].parent.id }][item % 2],
  );
  const folder = newFolder();
  for (const name of ["votes", "soft-labels"]) {
    put(folder, `${name}.csv`, await admin.get(`/api/export/${name}.csv`));
  }
  assert.match(await admin.get("/api/export/votes.csv"), /,"'=1\+2,""x""",/);
  const options = [
    "--votes",
    "votes.csv",
    "--priors",
    "soft-labels.csv",
    "--taxonomy",
    join(server.flags.data, "taxonomy.csv"),
  ];
  const theirs = execFileSync(join(dirname(program), "aggregate"), options, {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
  }).split("\n");
  const ours = (await admin.get("/api/export/labels.csv")).split("\n");
  const gist = (lines) =>
    lines
      .map((line) =>
        line
          .split(",")
          .filter((_, column) => [0, 1, 4, 5].includes(column))
          .join(),
      )
      .sort();
  assert.equal(ours[0], theirs[0]);
  assert.deepEqual(gist(ours), gist(theirs));
});

test("pictures are listed by status, a page at a time", async (t) => {
  const admin = await (await serve(t, { data: dataFolder({ items: 45 }) })).admin();
  await admin.put("/api/items/3/label", { species: [1] });
  const first = await admin.get("/api/items?status=open");
  const second = await admin.get(`/api/items?status=open&from=${first.next}`);
  assert.deepEqual(
    [...first.items, ...second.items].map(({ item }) => item),
    [...Array(45).keys()].filter((item) => item !== 3),
  );
  assert.equal(second.next, null);
});
