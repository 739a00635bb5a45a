// Which file is which item, which folder is which species, and which folder is the database's.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dataFolder, itemFile, move, newFolder, priors, put, truthOf } from "../support/folder.js";
import { photo, speciesIn } from "../support/pictures.js";
import { played, serve, Server } from "../support/server.js";

const gist = ({ item, voters, label }) => [item, voters, label?.name];

test("a picture that is moved, or swaps names with another, keeps its votes", async (t) => {
  const { admin, data } = await played(t);
  const before = await admin.items();
  move(data, "items/0000.jpg", "items/2026/first.jpg");
  move(data, "items/0001.jpg", "spare");
  move(data, "items/0002.jpg", "items/0001.jpg");
  move(data, "spare", "items/0002.jpg");
  assert.deepEqual(await admin.post("/api/scan"), { species: 0, examples: 0, items: 0, waiting: 0, notes: [] });
  const after = await admin.items();
  for (const [now, was] of Object.entries({ "2026/first.jpg": 0, "0002.jpg": 1, "0001.jpg": 2 })) {
    assert.deepEqual(gist(after[now]), gist(before[itemFile(was)]));
    assert.equal(speciesIn(await admin.get(`${after[now].picture}?size=zoom`)), truthOf(was));
  }
  put(data, "items/0000.jpg", photo("Tilia cordata", 99)); // The camera's counter has started again.
  await admin.post("/api/scan");
  assert.deepEqual(gist((await admin.items())["0000.jpg"]), [24, 0, undefined]);
});

test("pictures that are tagged keep their votes", async (t) => {
  const { server, admin, data } = await played(t);
  const before = await admin.items();
  rmSync(`${server.flags.db}.cache`, { recursive: true });
  execFileSync("exiftool", ["-overwrite_original", "-recurse", "-Keywords=meadow", "-GPSLatitude=43.6", data]);
  move(data, "examples/Tilia cordata", "examples/Tilia europaea");
  move(data, "items/0000.jpg", "items/oak.jpg");
  assert.deepEqual(await admin.post("/api/scan"), { species: 0, examples: 0, items: 0, waiting: 0, notes: [] });
  move(data, "examples/Tilia europaea", "examples/Tilia cordata");
  move(data, "items/oak.jpg", "spare");
  await admin.post("/api/scan");
  move(data, "spare", "items/0000.jpg");
  await admin.post("/api/scan");
  assert.deepEqual(await admin.items(), before);
  assert.equal(speciesIn(await admin.get("/api/items/3/picture?size=zoom")), truthOf(3));
});

test("an overwritten picture is a new item, without the old one's votes, label or scores", async (t) => {
  const { server, admin, data } = await played(t);
  const [path, oak] = [join(data, "items/0002.jpg"), photo(truthOf(2), 6)];
  await admin.put("/api/items/2/label", { species: [(await admin.find(truthOf(2))).id] });
  const { atime, mtime } = statSync(path);
  put(data, "items/0002.jpg", photo("Acer rubrum", 99));
  utimesSync(path, atime, mtime);
  put(data, "priors.csv", `${priors(24)}another.jpg,Acer rubrum,0.5\n`);
  await server.stop();
  await server.start();
  await admin.post("/api/classifier", { trained_on: "nothing" });
  const items = await admin.items("q=0002");
  assert.deepEqual(Object.values(items).map(gist), [
    [24, 0, undefined],
    [2, 1, truthOf(2)],
  ]);
  assert.deepEqual(Object.keys(await admin.items("status=gone")), ["0002.jpg (replaced, item 2)"]);
  assert.equal(speciesIn(await admin.get(items["0002.jpg"].picture)), "Acer rubrum");

  put(data, "items/0002.jpg", oak);
  assert.deepEqual((await admin.post("/api/scan")).notes, []);
  assert.deepEqual(Object.values(await admin.items("q=0002")).map(gist), [[2, 1, truthOf(2)]]);
});

test("observations.csv joins photos into one item, which keeps its votes as they come and go", async (t) => {
  const { admin, data } = await played(t, { data: dataFolder({ items: 2 }), threshold: 1 });
  put(data, "items/site/bark.jpg", photo("Quercus ilex", 50));
  put(data, "items/site/leaf.jpg", photo("Tilia cordata", 51));
  put(data, "priors.csv", `${priors(2)}site/bark.jpg,Quercus ilex,0.5\nsite/leaf.jpg,Tilia cordata,0.9\n`);
  const scanWith = async (rows) => {
    put(data, "observations.csv", `\ufeffPicture;Item\r\n${rows.join("\r\n")}`);
    await admin.post("/api/scan");
    return admin.items();
  };
  const shows = async ({ pictures }) =>
    Promise.all(pictures.map(async (address) => speciesIn(await admin.get(address))));
  let items = await scanWith(["site/leaf.jpg;tree", "site\\bark.jpg;tree", "missing.jpg;tree"]);
  assert.deepEqual(Object.keys(items), ["0000.jpg", "0001.jpg", "tree"]);
  assert.deepEqual(await shows(items.tree), ["Tilia cordata", "Quercus ilex"]);
  assert.deepEqual([items.tree.label.name, items.tree.probability < 0.6], ["Tilia cordata", true]);
  assert.deepEqual(
    (await admin.get("/api/left-out")).files.map(({ file }) => file),
    ["items/missing.jpg"],
  );
  await admin.refused(404, /no such picture/, "GET", `${items.tree.picture}?photo=2`);

  items = await scanWith(["site/leaf.jpg;maple", "0000.jpg;maple"]);
  assert.deepEqual(Object.keys(items), ["0001.jpg", "maple", "site/bark.jpg"]);
  assert.deepEqual(
    [gist(items.maple), await shows(items.maple)],
    [
      [0, 1, truthOf(0)],
      ["Tilia cordata", truthOf(0)],
    ],
  );

  await assert.rejects(scanWith(["0000.jpg;a", "0000.jpg;b"]), /line 3.*is part of "b" here, and of "a"/);
  await assert.rejects(scanWith(["0000.jpg;0001.jpg"]), /also a picture/);
  await assert.rejects(scanWith(["leaf.jpg;maple"]), /names none of the pictures/);
  move(data, "items/site/leaf.jpg", "items/leaf.jpg");
  await assert.rejects(
    scanWith(["site/leaf.jpg;maple", "0000.jpg;maple"]),
    /"leaf.jpg" is a photo of "maple", and has moved/,
  );
  move(data, "items/leaf.jpg", "items/site/leaf.jpg");
  rmSync(join(data, "observations.csv"));
  await admin.refused(422, /observations.csv is gone/, "POST", "/api/scan");
  assert.deepEqual(await admin.items(), items);
  assert.deepEqual(gist((await scanWith([]))["0000.jpg"]), [0, 1, truthOf(0)]);
  assert.equal(Object.keys(await scanWith(["0000.jpg;#N/A", "./0001.jpg;#N/A"])).length, 4);
});

test("a join keeps the expert's label, and an observation ends with the last of its first photos", async (t) => {
  const data = dataFolder({ items: 4 });
  const join = (names) =>
    put(
      data,
      "observations.csv",
      `picture,item\n${[...names].map((name, item) => `${itemFile(item)},${name}\n`).join("")}`,
    );
  join("aabb");
  const { admin } = await played(t, { data, threshold: 0.51 });
  await admin.put("/api/items/1/label", { species: [(await admin.find("Tilia cordata")).id] });
  join("aaaa");
  assert.deepEqual((await admin.post("/api/scan")).notes, []);
  assert.deepEqual(Object.keys(await admin.items()), ["a", "a (joined, item 0)"]);
  assert.deepEqual(
    (await admin.sheet("identifications")).map((row) => [row.occurrenceID, row.scientificName]),
    [["a", "Tilia cordata"]],
  );
  join("aabb");
  for (const [item, expected] of [
    [2, 1],
    [3, 2],
  ]) {
    await admin.post("/api/scan");
    put(data, `items/${itemFile(item)}`, photo("Acer rubrum", 97 + item));
    await admin.post("/api/scan");
    const { a, b } = await admin.items();
    assert.deepEqual([a.item, b.item, b.by_expert], [0, expected, expected === 1]);
  }
});

test("rows of priors.csv stay with their picture, however the file spells its path", async (t) => {
  const data = dataFolder({ items: 3 });
  put(
    data,
    "priors.csv",
    priors(3)
      .replaceAll("0000.jpg", "items\\0000.jpg")
      .replaceAll("0001.jpg", "/photos/items/0001.jpg")
      .replaceAll("0002.jpg", "./0002.jpg"),
  );
  put(data, "items/0001 (1).jpg", photo(truthOf(1), 5));
  const admin = await (await serve(t, { data })).admin();
  const labels = async () => (
    await admin.post("/api/scan"),
    Object.values(await admin.items()).map(({ file, label }) => [file, label?.name])
  );
  const scored = [0, 1, 2].map((item) => [itemFile(item), truthOf(item)]);
  assert.deepEqual(await labels(), scored);
  put(data, "items/0002.jpg", photo("Tilia cordata", 99));
  put(data, "observations.csv", "picture,item\n0002.jpg,lime\n");
  assert.deepEqual((await labels()).at(-1), ["lime", undefined]);
  put(data, "observations.csv", "picture,item\n");
  await labels();
  put(data, "items/0002.jpg", photo(truthOf(2), 6));
  assert.deepEqual(await labels(), scored);
});

test("a renamed species folder renames the species, and the CSV files may keep the old name", async (t) => {
  const { server, admin, ann, data } = await played(t);
  const [old, votes] = [await admin.find("Acer rubrum"), await admin.get("/api/export/votes.csv")];
  move(data, "examples/Acer rubrum", "examples/Acer sanguineum");
  assert.deepEqual(await admin.post("/api/scan"), { species: 0, examples: 0, items: 0, waiting: 0, notes: [] });
  await server.stop();
  await server.start();
  assert.deepEqual((await ann.get("/api/search?q=rubrum")).found, [{ ...old, name: "Acer sanguineum" }]);
  assert.equal((await admin.get("/api/species")).species.length, 7);
  assert.equal(await admin.get("/api/export/votes.csv"), votes.replaceAll("rubrum", "sanguineum"));
  assert.equal((await admin.get("/api/log")).log[0].detail, "Acer rubrum to Acer sanguineum");
  move(data, "examples/Acer sanguineum", "examples/Acer rubrum");
  move(data, "examples/Tilia cordata/3.jpg", "examples/Tilia tomentosa/3.jpg");
  assert.equal((await admin.post("/api/scan")).species, 1);
  assert.deepEqual(await admin.find("Acer rubrum"), old);
});

test("a database refuses another year's folder, and follows its own to a new place", async (t) => {
  const cwd = newFolder();
  const server = new Server(t, { data: dataFolder({ folder: join(cwd, "2026/photos") }), db: null });
  await server.start({}, `cd ${cwd}`);
  await (await server.signUp("ann")).play(3);
  await server.stop();
  cpSync(join(cwd, "2026"), join(cwd, "2027"), { recursive: true });
  for (let item = 2; item < 24; ++item) {
    put(cwd, `2027/photos/items/${itemFile(item)}`, photo(truthOf(item + 1), 100 + item));
  }
  await assert.rejects(
    server.start({ data: "2027/photos", threshold: 0.6 }, `cd ${cwd}`),
    /exit 2.*photos.game.db belongs to other pictures, which were in .*2026.photos; give 2027.photos a --db of its own/s,
  );
  await assert.rejects(
    server.start({ data: null, db: "photos.game.db" }, `cd ${cwd}`),
    /exit 2.*belongs to the pictures in .*2026.photos; give that folder as --data/s,
  );
  cpSync(join(cwd, "2026/photos"), join(cwd, "new disk/photos"), { recursive: true });
  move(cwd, "new disk/photos/items", "spare");
  move(cwd, "spare", "new disk/photos/items/all");
  await server.start({ data: "new disk/photos", threshold: null }, `cd ${cwd}`);
  assert.equal((await (await server.admin()).get("/api/progress")).threshold, 0.9);
  const items = Object.values(await (await server.admin()).items());
  assert.deepEqual([items.length, items.filter(({ voters }) => voters > 0).length], [24, 3]);
});

test("a removed picture stays removed under another name", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 2 }) });
  const admin = await server.admin();
  await admin.ok("DELETE", "/api/items/0");
  move(server.flags.data, "items/0000.jpg", "items/back.jpg");
  await admin.post("/api/scan");
  assert.deepEqual(Object.keys(await admin.items()), ["0001.jpg"]);
});
