// How soon a screen of 12-megapixel photos is ready. Usage: node photos.js SERVER FOLDER
// The photos are simulated: noise at every scale, which takes as many bytes as foliage does.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Client, numbered, scratchFolder, startServer, takeIn, vips } from "./harness.js";

const [program, parent] = process.argv.slice(2);
const bitsPerSecond = 20e6;
const folder = scratchFolder(parent);
const at = (/** @type {string} */ name) => join(folder, name);

vips("fractsurf", at("surface.v"), 4000, 3000, 2.9);
vips("scale", at("surface.v"), at("grey.v"));
vips("flip", at("grey.v"), at("flipped.v"), "horizontal");
vips(
  "bandjoin",
  `${at("flipped.v")} ${at("grey.v")} ${at("flipped.v")}`,
  at("photo.jpg[Q=92,strip,subsample-mode=on]"),
);
const photo = readFileSync(at("photo.jpg"));
const files = Array.from({ length: 60 }, (_, serial) =>
  serial < 30 ? `items/${serial}.jpg` : `examples/Species ${serial % 6}/${serial}.jpg`,
);
for (const [serial, file] of files.entries()) {
  mkdirSync(dirname(at(`data/${file}`)), { recursive: true });
  writeFileSync(at(`data/${file}`), numbered(photo, serial));
}

// With scores for six species, a task comes with six cards.
const scores = files
  .slice(0, 30)
  .flatMap((file) => [0, 1, 2, 3, 4, 5].map((label) => `${basename(file)},Species ${label},0.15`));
writeFileSync(at("data/priors.csv"), ["item,label,probability", ...scores].join("\n"));

const start = performance.now();
const server = await startServer(program, ["--data", at("data"), "--db", at("game.db")]);
const admin = await new Client(server.url).enter("admin", server.password);
await takeIn(admin);
const each = (performance.now() - start) / 1000 / files.length;
console.log(`Photos of ${(photo.length / 1e6).toFixed(1)} MB are taken in at ${each.toFixed(2)} s each.`);

/** The server's time for all of them, at its first sight of each, and then the line's. @param {string} screen @param {string[]} addresses */
async function measure(screen, addresses) {
  const from = performance.now();
  const copies = await Promise.all(addresses.map((address) => admin.bytes("GET", address)));
  const serving = (performance.now() - from) / 1000;
  const bytes = copies.reduce((sum, copy) => sum + copy.length, 0);
  const seconds = serving + (8 * bytes) / bitsPerSecond;
  return { screen, kB: Math.round(bytes / 1000), "server s": +serving.toFixed(2), "at 20 Mbit/s": +seconds.toFixed(2) };
}

/** @returns {Promise<{task: Puzzle | null}>} */
const askForTask = () => admin.json("POST", "/api/task");
let { task } = await askForTask();
for (let quizzes = 0; !task; ++quizzes) {
  if (quizzes === 100) {
    throw new Error("training leads to no task");
  }
  await admin.quiz(async (_, choices) => [choices[0].id]);
  ({ task } = await askForTask());
}
/** @type {{items: Standing[]}} */
const { items } = await admin.json("GET", "/api/items");
const tiles = items.map(({ pictures }) => `${pictures[0]}?size=card`);
console.table([
  await measure("a task with six cards", [
    task.pictures[0],
    ...task.suggestions.map(({ references }) => `${references[0]}?size=card`),
  ]),
  await measure("twelve tiles", tiles.slice(0, 12)),
  await measure("zooming in", [`${task.pictures[0]}?size=zoom`]),
]);
await server.stop();
