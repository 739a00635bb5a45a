import assert from "node:assert/strict";
import { readFileSync, readdirSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dataFolder, itemFile, newFolder, put } from "../support/folder.js";
import { addMetadata, drawing, metadataIn, photo, sizeOf, speciesIn, vips } from "../support/pictures.js";
import { serve, Server } from "../support/server.js";

const everything = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? everything(join(folder, entry.name)) : [join(folder, entry.name)],
  );

test("a camera's photo comes upright, in three sizes, and without its metadata", async (t) => {
  const data = dataFolder({ items: 0, classified: false });
  put(data, "items/IMG_0001.JPG", photo("Tilia cordata", 1, 3600, 400));
  addMetadata(join(data, "items/IMG_0001.JPG"), "-Orientation#=6");
  assert.ok(metadataIn(readFileSync(join(data, "items/IMG_0001.JPG"))).includes("EXIF:GPSLatitude"));
  addMetadata(join(data, "examples"), "-recurse");
  const files = everything(data);
  const ann = await (await serve(t, { data })).signUp("ann");
  const { session } = await ann.post("/api/training");
  await ann.train();
  const { picture } = (await ann.post("/api/task")).task;
  for (const [query, side] of Object.entries({
    "": 1280,
    "?size=card": 400,
    "?size=screen": 1280,
    "?size=zoom": 3200,
  })) {
    const copy = await ann.get(picture + query);
    assert.deepEqual(sizeOf(copy), [Math.round(side / 9), side]);
    assert.equal(speciesIn(copy, 0.5, 0.25), "Tilia cordata"); // What was on the left is on top.
    assert.deepEqual(metadataIn(copy), []);
  }
  for (const address of [session.quizzes[0].questions[0].picture, session.quizzes[0].choices[0].references[0]]) {
    assert.deepEqual(metadataIn(await ann.get(`${address}?size=zoom`)), []);
  }
  await ann.refused(400, /card, screen, zoom/, "GET", `${picture}?size=original`);
  assert.deepEqual(everything(data), files);
});

test("every format is taken, from any subfolder, and comes as a plain JPEG with its colours", async (t) => {
  const [data, scratch] = [dataFolder({ items: 0, classified: false }), newFolder()];
  const source = join(scratch, "source.jpg");
  put(scratch, "source.jpg", photo("Quercus robur", 1, 128, 64));
  put(data, "items/2026/june/drawn.svg", drawing("Quercus robur", 1));
  const place = (name) => join(data, "items/2026", name);
  for (const name of ["a.tif", "a.HEIC", "a.avif", "a.png", "a.webp", "a.gif"]) {
    vips("copy", source, place(name));
    addMetadata(place(name));
  }
  vips("colourspace", source, place("deep.tiff"), "rgb16");
  vips("icc_transform", source, place("wide.jpg"), "p3", "--input-profile", "srgb");
  const flawed = readFileSync(source);
  flawed[flawed.indexOf("\xff\xda", "latin1") + 12] = 0; // As some phones write the header of the scan.
  put(data, "items/2026/flawed.jpg", flawed);
  vips("colourspace", source, join(data, "items/grey.jpg"), "b-w");
  addMetadata(join(data, "items/grey.jpg"), "-tagsFromFile", place("wide.jpg"), "-ICC_Profile");
  const admin = await (await serve(t, { data })).admin();
  const items = Object.values(await admin.items());
  assert.equal(items.pop().file, "grey.jpg");
  assert.equal(items.length, 10);
  for (const { file, picture } of items) {
    const copy = await admin.get(picture);
    assert.deepEqual([file.startsWith("2026/"), speciesIn(copy), metadataIn(copy)], [true, "Quercus robur", []], file);
    assert.ok(!/Secret|Quercus/.test(copy.toString("latin1")));
  }
});

test("each file that is left out is listed with its reason, and none is dealt", async (t) => {
  const data = dataFolder({ items: 2, classified: false });
  const whole = photo("Acer rubrum", 7, 800, 600);
  const huge = Buffer.from(whole);
  huge.writeUInt32BE(20_000 * 0x10001, huge.indexOf("\xff\xc0", "latin1") + 5); // Its height and its width.
  const faults = {
    "examples/Acer rubrum/again.jpg": [photo("Acer rubrum", 0), /copy of examples.Acer rubrum.0.jpg/],
    "examples/Acer rubrum/broken.png": ["text", /cannot be decoded/],
    "examples/Quercus ilex/which.jpg": [photo("Acer rubrum", 9), /folders of several species/],
    "examples/Quercus robur/which.jpg": [photo("Acer rubrum", 9), /folders of several species/],
    "examples/stray.jpg": [photo("Acer rubrum", 8), /not in the folder of a species/],
    "items/ 0001.jpg": [whole, /would be taken for items.0001.jpg/],
    "items/IMG_1.CR2": [whole, /not a JPEG, PNG/],
    "items/a copy.jpg": [readFileSync(join(data, "items", itemFile(1))), /copy of items.0001.jpg/],
    "items/cut.jpg": [whole.subarray(0, whole.length / 2), /cut short/],
    "items/empty.jpg": ["", /is empty/],
    "items/heavy.tif": ["", /has 251 MB, and the limit is 250/],
    "items/huge.jpg": [huge, /20000 by 20000 pixels, and the limit is 120 megapixels/],
    "items/link.jpg": [null, /link to nothing/],
    "items/loop": [null, /link to a folder that it is in/],
    "items/mended.jpg": [Buffer.concat([whole.subarray(0, whole.length / 2), whole.subarray(-2)]), /cut short/],
    "items/padded.jpg": [Buffer.from(whole).fill(0, whole.length >> 1), /cut short/],
    "items/paper.jpg": ["%PDF-1.4\n", /cannot be decoded/],
  };
  Object.entries(faults).forEach(([file, [bytes]]) => bytes !== null && put(data, file, bytes));
  truncateSync(join(data, "items/heavy.tif"), 250_000_001);
  symlinkSync("nowhere", join(data, "items/link.jpg"));
  symlinkSync(".", join(data, "items/loop"));
  put(data, "items/.DS_Store", "hidden");
  const server = await serve(t, { data });
  const admin = await server.admin();
  for (let look = 0; look < 2; ++look) {
    const { files } = await admin.get("/api/left-out");
    assert.deepEqual(
      files.map(({ file }) => file),
      Object.keys(faults),
    );
    files.forEach(({ file, reason }) => assert.match(reason, faults[file][1]));
    await admin.post("/api/scan");
  }
  assert.match(server.output, /left out 17 files/);
  assert.equal((await admin.play()).length, 2);
  put(data, "items/cut.jpg", whole);
  assert.equal((await admin.post("/api/scan")).items, 1);
});

test("a player gets only the pictures that were dealt to them", async (t) => {
  const server = await serve(t);
  const [ann, bob] = [await server.signUp("ann"), await server.signUp("bob")];
  const [{ item }] = await ann.play(1);
  for (let id = 0; id < 24; ++id) {
    assert.equal((await ann.send("GET", `/api/items/${id}/picture`)).status, id === item ? 200 : 404);
    await bob.post(`/api/items/${id}/skip`);
    await bob.refused(404, /no such picture/, "GET", `/api/items/${id}/picture?size=card`);
  }
  await (await server.admin()).ok("DELETE", `/api/items/${item}`);
  await ann.refused(404, /no such picture/, "GET", `/api/items/${item}/picture`);
});

test("copies are kept outside the data folder, and made again from the same content only", async (t) => {
  const [data, caches] = [dataFolder({ items: 2 }), newFolder()];
  const server = await new Server(t, { data, db: join(data, "game.db") }).start({}, `export XDG_CACHE_HOME=${caches}`);
  const admin = await server.admin();
  const copy = await admin.get("/api/items/0/picture");
  assert.ok(everything(caches).some((file) => readFileSync(file).equals(copy)));
  assert.ok(!readdirSync(data).some((name) => name.includes("cache")));
  rmSync(join(caches, "crowdsage"), { recursive: true });
  put(data, `items/${itemFile(1)}`, photo("Tilia cordata", 5));
  assert.deepEqual(await admin.get("/api/items/0/picture"), copy);
  await admin.refused(404, /has changed/, "GET", "/api/items/1/picture");
  await admin.ok("DELETE", "/api/items/0");
  assert.deepEqual(everything(caches), []);
});
