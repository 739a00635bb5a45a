// Data folders to test with.

import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { drawing, photo, trees } from "./pictures.js";

const scratch = mkdtempSync(join(tmpdir(), "game-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
export const newFolder = () => mkdtempSync(join(scratch, "test-"));

export function put(folder, file, text) {
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), text);
}

export function move(folder, from, to) {
  mkdirSync(dirname(join(folder, to)), { recursive: true });
  renameSync(join(folder, from), join(folder, to));
}

export const itemFile = (item, ending = "jpg") => `${String(item).padStart(4, "0")}.${ending}`;
export const truthOf = (item, species = trees) => species[item % species.length];
const cell = (text) => `"${text.replaceAll('"', '""')}"`;

/** The classifier gives `sure` to the true species of most items, and to its neighbour for every fifth. */
export function priors(items, sure = 0.6, species = trees, ending = "jpg") {
  const rows = Array.from({ length: items }, (_, item) => {
    const pair = [truthOf(item, species), truthOf(item ^ 1, species)];
    const [first, second] = item % 5 === 4 ? pair.reverse() : pair;
    return `${itemFile(item, ending)},${cell(first)},${sure}\n${itemFile(item, ending)},${cell(second)},${0.9 * (1 - sure)}\n`;
  });
  return `item,label,probability\n${rows.join("")}`;
}

export function dataFolder({
  items = 24,
  species = trees,
  classified = true,
  ending = "jpg",
  folder = newFolder(),
} = {}) {
  const draw = ending === "svg" ? drawing : photo;
  for (const name of species) {
    for (let serial = 0; serial < 4; ++serial) {
      put(folder, `examples/${name}/${serial}.${ending}`, draw(name, serial));
    }
  }
  for (let item = 0; item < items; ++item) {
    put(folder, `items/${itemFile(item, ending)}`, draw(truthOf(item, species), 4 + item));
  }
  if (classified) {
    put(folder, "priors.csv", priors(items, 0.6, species, ending));
    put(
      folder,
      "taxonomy.csv",
      `label,parent\n${species.map((name) => `${cell(name)},${cell(name.split(" ")[0])}\n`).join("")}`,
    );
  }
  return folder;
}
