import assert from "node:assert/strict";
import { execFileSync, execSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { dataFolder, itemFile, newFolder, priors, put, truthOf } from "../support/folder.js";
import { photo } from "../support/pictures.js";
import { played, program, serve } from "../support/server.js";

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

test("the project's archive gives aggregate the game's own labels", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 90 }), threshold: 0.97 });
  const [admin, data] = [await server.admin(), server.flags.data];
  for (const [skill, name] of ["ann", "bob", "cat", "dan"].entries()) {
    const player = await server.signUp(name);
    await player.train((right, wrong) => ((right + skill) % 4 ? [right] : [right, wrong]));
    await player.play(70, ({ item, truth, suggestions }) => {
      const odd = [{ species: [1 + (truth % 6)] }, { species: [truth, 1 + (truth % 6)] }, { species: [0] }];
      return [...odd, { group: suggestions[0].parent.id }][(item * (skill + 2) + skill) % 13] ?? { species: [truth] };
    });
    await admin.post("/api/refit");
  }
  await admin.put("/api/items/1/label", { species: [(await admin.find("Tilia cordata")).id] });
  await admin.put("/api/items/2/label", { group: (await admin.find("Acer")).id });
  await admin.ok("DELETE", "/api/items/3");
  put(data, "priors.csv", priors(90, 0.75));
  put(data, "items/unscored.jpg", photo("Acer rubrum", 999));
  assert.ok((await admin.post("/api/classifier", { trained_on: "settled" })).kept > 0);
  await admin.post(`/api/species/${(await admin.find("Quercus ilex")).id}/merge`, {
    into: (await admin.find("Quercus robur")).id,
  });

  const cwd = newFolder();
  put(cwd, "project.zip", await admin.get("/api/export/project.zip"));
  execSync("unzip project.zip", { cwd });
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  const command = read("README.txt").match(/^aggregate .*/m)[0];
  const rows = (csv) =>
    csv
      .trim()
      .split("\n")
      .map((line) => line.split(","));
  const theirs = rows(execSync(`'${dirname(program)}'/${command}`, { cwd, encoding: "utf8", stdio: "pipe" }));
  const ours = rows(read("labels.csv"));
  assert.deepEqual([ours.length, ours[0]], [91, theirs[0]]);
  assert.deepEqual(ours.at(-1).slice(0, 4), ["unscored.jpg", "", "0", "open"]);
  const withoutDoubt = ([item, label, , status, votesFor, votes]) => [item, label, status, votesFor, votes].join();
  assert.deepEqual(ours.map(withoutDoubt), theirs.map(withoutDoubt));
  // A campaign keeps a probability that a refit moves by less than 0.001.
  ours
    .slice(1)
    .forEach(([item, , probability], row) => assert.ok(Math.abs(probability - theirs[row + 1][2]) < 0.0011, item));
});

test("the project's archive gives aggregate the game's audit, and no other label as a sample", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 90 }) });
  const admin = await server.admin();
  await (await server.signUp("ann")).play();
  const label = async (item) => ({ species: [(await admin.find(truthOf(item))).id] });
  const summary = async () => {
    const cwd = newFolder();
    put(cwd, "project.zip", await admin.get("/api/export/project.zip"));
    execSync("unzip project.zip", { cwd });
    const command = readFileSync(join(cwd, "README.txt"), "utf8").match(/^aggregate .*(?= --threshold)/m)[0];
    const run = spawnSync(`'${dirname(program)}'/${command} --precision 0.55`, { cwd, encoding: "utf8", shell: true });
    assert.equal(run.status, 0, run.stderr);
    return run.stderr;
  };
  for (let item = 0; item < 20; ++item) {
    await admin.put(`/api/items/${item}/label`, await label(item));
  }
  assert.match(await summary(), /No audit shows a precision of 55% yet/);

  await admin.post("/api/audit", { size: 30, precision: 0.55 });
  for (let left = 30; left > 0; --left) {
    const { task } = await admin.post("/api/spot-check");
    await admin.put(`/api/items/${task.item}/spot-check`, left > 1 ? await label(task.item) : { unsure: true });
  }
  const { claim } = await admin.get("/api/audit");
  assert.ok(claim.labels > 0);
  assert.match(await summary(), /measured: With 95% confidence, at least 55% .* Another 1 got no class/);
});

test("settled labels come out in Darwin Core, with who gave them", async (t) => {
  const { admin } = await played(t);
  await admin.put("/api/items/1/label", { species: [(await admin.find("Tilia cordata")).id] });
  await admin.put("/api/items/2/label", { species: [0] });
  const rows = await admin.sheet("identifications");
  const settled = (await admin.sheet("labels")).filter(({ status }) => /validated|known/.test(status));
  assert.deepEqual(
    rows.map(({ occurrenceID, scientificName }) => [occurrenceID, scientificName]),
    settled.filter(({ item }) => item !== itemFile(2)).map(({ item, label }) => [item, label]),
  );
  const gist = (row) => [
    row.scientificName,
    row.higherClassification,
    row.identifiedBy,
    row.identificationVerificationStatus,
  ];
  assert.deepEqual(rows.slice(0, 2).map(gist), [
    [truthOf(0), "Acer", "ann", "unverified"],
    ["Tilia cordata", "Tilia", "admin", "verified by an expert"],
  ]);
  assert.ok(rows.every(({ dateIdentified }) => Math.abs(Date.parse(dateIdentified) - Date.now()) < 3.6e6));
});
