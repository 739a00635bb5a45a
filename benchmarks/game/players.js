// Simulated players on a real data folder, through the API alone. Usage: node players.js SERVER FOLDER
// The folder needs truth.csv (item,label, without quotes). It drives the players' eyes and scores the result, and the
// server never reads it.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, randomNumbers, scratchFolder, startServer, takeIn } from "./harness.js";

const [program, data] = process.argv.slice(2);
const crowdSize = 20;
const budgets = [0, 1, 2, 3, 4, 8]; // Votes for each item.

const rows = (/** @type {string} */ csv) =>
  csv
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((line) => line.split(","));
const hash = (/** @type {Buffer} */ bytes) => createHash("sha256").update(bytes).digest("hex");
const truth = new Map(rows(readFileSync(join(data, "truth.csv"), "utf8")).map(([item, label]) => [item, label]));
const originals = [
  ...[...truth].map(([item, species]) => ({ species, path: join(data, "items", item) })),
  ...readdirSync(join(data, "examples")).flatMap((species) =>
    readdirSync(join(data, "examples", species)).map((file) => ({
      species,
      path: join(data, "examples", species, file),
    })),
  ),
];

/** By the hash of the copy that the server sends: its species, and the hash of its original. @type {Map<string, string[]>} */
const pictures = new Map();

/** The server's cache has each copy under its original's BLAKE2b hash. @param {string} cache */
function learnCopies(cache) {
  for (const { species, path } of originals) {
    const bytes = readFileSync(path);
    const content = createHash("blake2b512").update(bytes).digest("hex").slice(0, 32);
    pictures.set(hash(readFileSync(join(cache, content.slice(0, 2), `${content}.screen.jpg`))), [species, hash(bytes)]);
  }
}

/** Recognises a species more often with each lesson, up to a ceiling, and otherwise guesses among look-alikes. */
class SimulatedPlayer extends Client {
  /** @type {Map<string, number>} */
  lessons = new Map();
  answers = 0;
  /** For each of their tasks, whether they had met its species. @type {boolean[]} */
  met = [];

  /** @param {string} url @param {() => number} random */
  constructor(url, random) {
    super(url);
    this.random = random;
    this.ceiling = 0.6 + 0.35 * random();
  }

  /** One picture in twenty cannot be recognised, and leads everyone to the same guess. @param {string} picture @param {Card[]} cards */
  async look(picture, cards) {
    const [species, print] = pictures.get(hash(await this.bytes("GET", picture))) ?? [];
    const lessons = this.lessons.get(species) ?? 0;
    const lot = parseInt(print.slice(0, 8), 16) / 2 ** 32;
    const onOffer = cards.some(({ name }) => name === species);
    const untrained = onOffer ? 0.3 : 0; // From the reference pictures.
    const recognised = lot > 0.05 && this.random() < this.ceiling - (this.ceiling - untrained) * Math.exp(-lessons / 3);
    const likely = cards.flatMap((card) =>
      Array(card.name.split(" ")[0] === species.split(" ")[0] ? 4 : 1).fill(card.name),
    );
    /** @type {string} */
    const guess = likely[Math.floor((lot > 0.05 ? this.random() : lot / 0.05) * likely.length)];
    const named = recognised ? species : guess;
    /** @type {{found: Card[]}} */
    const { found } =
      recognised && !onOffer ? await this.json("GET", `/api/search?q=${encodeURIComponent(named)}`) : { found: cards };
    return { species, named, id: found.find(({ name }) => name === named)?.id ?? 0 };
  }

  /** @param {string} picture @param {Card[]} choices */
  async study(picture, choices) {
    const { species, id } = await this.look(picture, choices);
    this.lessons.set(species, (this.lessons.get(species) ?? 0) + 1);
    ++this.answers;
    return [id];
  }

  /** Trains if told to, and votes once. Resolves to whether the vote was right, or null if there is no task. @returns {Promise<boolean | null>} */
  async turn() {
    /** @type {{task: Puzzle | null, reason: string}} */
    const { task, reason } = await this.json("POST", "/api/task");
    if (!task) {
      return reason === "train_first" ? this.quiz(this.study.bind(this)).then(() => this.turn()) : null;
    }
    const { species, named, id } = await this.look(task.pictures[0], task.suggestions);
    this.met.push(this.lessons.has(species));
    await this.json("PUT", `/api/items/${task.item}/vote`, {
      species: [id],
      offered: task.suggestions.map((card) => card.id),
    });
    return named === species;
  }
}

/** Whether each player had met the species of their first ten pictures. @type {boolean[]} */
const firstPictures = [];

/** Plays one project, and returns the figures at each budget. @param {number} seed */
async function run(seed) {
  const db = join(scratchFolder(tmpdir()), "game.db");
  const server = await startServer(program, ["--data", data, "--db", db, "--refit-seconds", "86400"]);
  const admin = await new Client(server.url).enter("admin", server.password);
  await takeIn(admin);
  learnCopies(`${db}.cache`);
  const random = randomNumbers(seed);
  const crowd = [];
  while (crowd.length < crowdSize) {
    crowd.push(await new SimulatedPlayer(server.url, random).enter(`simulated ${crowd.length}`));
  }
  const votes = [];
  const figures = [];
  for (const budget of budgets) {
    for (
      let before = -1;
      votes.length < budget * truth.size && votes.length > before;
      await admin.json("POST", "/api/refit")
    ) {
      before = votes.length;
      for (const player of crowd) {
        votes.push(...[await player.turn()].filter((right) => right !== null));
      }
    }
    const labels = rows((await admin.bytes("GET", "/api/export/labels.csv")).toString());
    const validated = labels.filter((label) => label[3] === "validated");
    const right = (/** @type {string[][]} */ some) => some.filter(([item, label]) => truth.get(item) === label).length;
    const answers = crowd.reduce((sum, player) => sum + player.answers, 0);
    figures.push([
      votes.length,
      votes.filter(Boolean).length,
      answers,
      right(labels),
      validated.length,
      right(validated),
    ]);
  }
  firstPictures.push(...crowd.flatMap(({ met }) => met.slice(0, 10)));
  await server.stop();
  return figures;
}

const runs = [await run(1), await run(2), await run(3)];
console.log(`${crowdSize} simulated players on ${truth.size} items; ${runs.length} runs, pooled.`);
console.log(
  `They had met ${firstPictures.filter(Boolean).length} of their first ${firstPictures.length} pictures' species.`,
);
console.table(
  budgets.map((_, stage) => {
    const [votes, rightVotes, answers, right, validated, rightValidated] = runs[0][stage].map((_, column) =>
      runs.reduce((sum, each) => sum + each[stage][column], 0),
    );
    const share = (/** @type {number} */ part, whole = runs.length * truth.size) =>
      whole > 0 ? Number((part / whole).toFixed(3)) : null;
    return {
      "votes an item": share(votes),
      "quiz answers an item": share(answers),
      "votes right": share(rightVotes, votes),
      accuracy: share(right),
      validated: share(validated),
      precision: share(rightValidated, validated),
    };
  }),
);
