// The server under load, on loopback. Usage: node load.js SERVER FOLDER [ITEMS]
// It makes a project in FOLDER, which should be on the kind of disk that you would use, since commits wait for it.

import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, numbered, randomNumbers, scratchFolder, startServer, vips } from "./harness.js";

const [program, parent, items = 1_000_000] = process.argv.slice(2);
const classes = 12_000;
const players = 100;
const gap = 100; // Milliseconds between one player's requests.
const random = randomNumbers(1);

const speciesName = (/** @type {number} */ label) => `Genus${Math.floor(label / 6)} species${label}`;

/** Species look alike if their numbers differ by a multiple of this. */
const looks = 60;
const lookOf = (/** @type {string} */ name) => Number(name.replace(/.*species/, "")) % looks;
/** By a piece of a picture as the server sends it. @type {Map<string, number>} */
const looksSeen = new Map();
const piece = (/** @type {Buffer} */ jpeg) => jpeg.toString("latin1", 1000, 1040);

/** Each picture is a JPEG of noise, and a file of its own. @param {string} data */
function makeFolder(data) {
  const example = (/** @type {number} */ label, serial = 0) =>
    join(data, "examples", speciesName(label), `${serial}.jpg`);
  const append = (/** @type {string} */ file, /** @type {string} */ text) => appendFileSync(join(data, file), text);
  mkdirSync(join(data, "items"), { recursive: true });
  // At this quality a file is less than half the size of the copy that the server sends.
  const noise = Array.from({ length: looks }, (_, seed) => {
    vips("gaussnoise", join(data, "noise.jpg[strip,Q=14]"), 320, 320, "--seed", seed + 1);
    return readFileSync(join(data, "noise.jpg"));
  });
  append("taxonomy.csv", "label,parent\n");
  append("priors.csv", "item,label,probability\n");
  for (let label = 0; label < classes; ++label) {
    mkdirSync(join(example(label), ".."), { recursive: true });
    [0, 1, 2].forEach((serial) =>
      writeFileSync(example(label, serial), numbered(noise[label % looks], Number(items) + 3 * label + serial)),
    );
    append("taxonomy.csv", `${speciesName(label)},${speciesName(label).split(" ")[0]}\n`);
  }
  for (let item = 0; item < Number(items); ++item) {
    const label = Math.floor(classes * random() ** 2);
    const [top, shift] = [0.3 + 0.6 * random(), random() < 0.7 ? 0 : 5];
    const relative = (/** @type {number} */ place) => speciesName(label - (label % 6) + ((label + shift + place) % 6));
    writeFileSync(join(data, "items", `${item}.jpg`), numbered(noise[label % looks], item));
    const scores = [top, ...[2, 4, 8, 16].map((part) => (1 - top) / part)];
    append("priors.csv", scores.map((score, place) => `${item}.jpg,${relative(place)},${score.toFixed(3)}\n`).join(""));
  }
}

/** Shows the players each look. @param {Client} admin */
async function learnLooks(admin) {
  for (let look = 0; look < looks; ++look) {
    /** @type {{found: Card[]}} */
    const { found } = await admin.json("GET", `/api/search?q=${encodeURIComponent(speciesName(look))}`);
    const [card] = found.filter(({ name }) => name === speciesName(look));
    looksSeen.set(piece(await admin.bytes("GET", card.references[0])), look);
  }
}

/** When each request was due, and how long after that its reply was in. @type {{due: number, wait: number}[]} */
const timings = [];
let playing = true;

/** Keeps to a timetable. A slow reply makes the next requests late, and that counts against the server. */
class PacedPlayer extends Client {
  due = 0;

  /** @param {string} method @param {string} path @param {object} [body] */
  async bytes(method, path, body) {
    if (this.due === 0) {
      return super.bytes(method, path, body);
    }
    const due = (this.due += gap);
    await sleep(Math.max(due - performance.now(), 0));
    const reply = await super.bytes(method, path, body);
    timings.push({ due, wait: performance.now() - due });
    return reply;
  }

  /** Right nine times in ten. @param {string} picture @param {Card[]} cards */
  async look(picture, cards) {
    const look = looksSeen.get(piece(await this.bytes("GET", picture)));
    return [
      (
        (random() < 0.9 && cards.find(({ name }) => lookOf(name) === look)) ||
        cards[Math.floor(random() * cards.length)]
      ).id,
    ];
  }

  async play() {
    for (this.due = performance.now() + gap * random(); playing;) {
      /** @type {{task: Puzzle | null}} */
      const { task } = await this.json("POST", "/api/task");
      if (!task) {
        await this.quiz(this.look.bind(this));
        continue;
      }
      const species = await this.look(task.pictures[0], task.suggestions);
      const asides = [
        `${task.suggestions[0].references[0]}?size=card`,
        `/api/search?q=genus${Math.floor(200 * random())}`,
        "/api/news",
        "/api/ranking",
      ];
      await this.bytes("GET", asides[Math.floor(asides.length * random() ** 2)]);
      await this.json("PUT", `/api/items/${task.item}/vote`, {
        species,
        offered: task.suggestions.map(({ id }) => id),
      });
    }
  }
}

/** @template Result @param {string} what @param {() => Promise<Result>} work */
async function timed(what, work) {
  const start = performance.now();
  const result = await work();
  console.log(`${what}: ${((performance.now() - start) / 1000).toFixed(1)} s`);
  return result;
}

const folder = scratchFolder(parent);
makeFolder(join(folder, "data"));
const flags = ["--data", join(folder, "data"), "--db", join(folder, "game.db")];
console.log(`${items} items, ${classes} species and ${players} simulated players`);
const seed = (/** @type {string[]} */ ...more) =>
  execFileSync(join(dirname(program), "../benchmarks/game_seed"), [join(folder, "game.db"), ...more]);
seed(join(folder, "data"));
const first = await timed("First start, with the pictures decoded", () =>
  startServer(program, [...flags, "--refit-seconds", "86400"]),
);
const setup = await new Client(first.url).enter("admin", first.password);
await learnLooks(setup);
await first.stop();
seed();
const second = await startServer(program, [...flags, "--refit-seconds", "86400"]);
setup.url = second.url;
await timed("First fit", () => setup.json("POST", "/api/refit"));
await timed("First snapshot", () => setup.json("POST", "/api/snapshot"));
await second.stop();

// The benchmark asks for each chore, to know when it runs. It is the code that runs them by itself.
const server = await timed("Start", () => startServer(program, [...flags, "--refit-seconds", "86400"]));
const admin = await new Client(server.url).enter("admin", first.password);
const crowd = [];
while (crowd.length < players) {
  crowd.push(await new PacedPlayer(server.url).enter(`simulated ${crowd.length}`));
}
const games = Promise.all(crowd.map((player) => player.play()));

/** The gigabytes in a line of a file under /proc, or 0 if the process has ended. @param {string} file @param {string} key */
const gigabytes = (file, key) => Number(proc(file).match(`${key}:\\s*(\\d+)`)?.[1] ?? 0) / 1e6;
function proc(/** @type {string} */ file) {
  try {
    return readFileSync(`/proc/${file}`, "utf8");
  } catch {
    return "";
  }
}
/** The server's, with what its children do not share with it. */
function memory() {
  const threads = readdirSync(`/proc/${server.pid}/task`);
  const children = threads.flatMap((thread) => proc(`${server.pid}/task/${thread}/children`).match(/\d+/g) ?? []);
  const own = gigabytes(`${server.pid}/status`, "VmRSS");
  return children.reduce((sum, child) => sum + gigabytes(`${child}/smaps_rollup`, "Private_Dirty"), own);
}

/** @type {{name: string, from: number, to: number, peak: number}[]} */
const phases = [];
/** A phase lasts at least ten seconds, and until two after its chore. @param {string} name @param {() => Promise<{fit?: string}>} chore */
async function phase(name, chore) {
  const from = performance.now();
  let peak = 0;
  const watch = setInterval(() => (peak = Math.max(peak, memory())), 500);
  const [{ fit }] = await Promise.all([chore().then((reply) => sleep(2000, reply)), sleep(10_000)]);
  clearInterval(watch);
  phases.push({ name: fit ? `${name} (${fit})` : name, from, to: performance.now(), peak });
}
await phase("all arrive at once", async () => ({}));
await phase("play alone", async () => ({}));
await phase("refit", () => admin.json("POST", "/api/refit", { full: true }));
await phase("refit", () => admin.json("POST", "/api/refit"));
await phase("refit", () => admin.json("POST", "/api/refit"));
await phase("snapshot", () => admin.json("POST", "/api/snapshot"));
const download = (/** @type {string} */ path) => admin.bytes("GET", path, undefined, false).then(() => ({}));
await phase("ten views of Players", async () => {
  for (let view = 0; view < 10; ++view) {
    await download("/api/players");
  }
  return {};
});
await phase("export of votes", () => download("/api/export/votes.csv"));
await phase("backup", () => download("/api/backup"));
await phase("scan", () => admin.json("POST", "/api/scan"));
await phase("play alone", async () => ({}));
playing = false;
await games;

console.table(
  phases.map(({ name, from, to, peak }) => {
    const waits = timings
      .filter(({ due }) => due >= from && due < to)
      .map(({ wait }) => wait)
      .sort((a, b) => a - b);
    const at = (/** @type {number} */ share) => Number(waits[Math.floor(share * (waits.length - 1))].toFixed(1));
    const answered = timings.filter(({ due, wait }) => due + wait >= from && due + wait < to).length;
    return {
      phase: name,
      seconds: Math.round((to - from) / 1000),
      "replies a second": Math.round((1000 * answered) / (to - from)),
      "median ms": at(0.5),
      "99% ms": at(0.99),
      "longest ms": at(1),
      "most GB": Number(peak.toFixed(2)),
    };
  }),
);
/** @type {ProjectProgress} */
const { votes, quiz_answers } = await admin.json("GET", "/api/progress");
const most = Math.max(gigabytes(`${server.pid}/status`, "VmHWM"), ...phases.map(({ peak }) => peak));
console.log(`${votes} votes and ${quiz_answers} quiz answers, in at most ${most.toFixed(2)} GB`);
await server.stop();
await (await timed("Start after all that", () => startServer(program, flags))).stop();
