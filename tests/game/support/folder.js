// Data folders to test with. Each picture's bytes name its species, so that a test can play well or badly.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const trees = ["Acer rubrum", "Acer opalus", "Quercus ilex", "Quercus robur", "Érable à sucre", "Tilia cordata"];

const scratch = mkdtempSync(join(tmpdir(), "game-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
export const newFolder = () => mkdtempSync(join(scratch, "test-"));

export function put(folder, file, text) {
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), text);
}

export const drawing = (species, serial) =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><!--${encodeURIComponent(species)}--><circle r="${serial + 1}"/></svg>`;
export const speciesIn = (picture) => decodeURIComponent(picture.match(/<!--(.*)-->/)[1]);

export const itemFile = (item) => `${String(item).padStart(4, "0")}.svg`;
export const truthOf = (item, species = trees) => species[item % species.length];
const cell = (text) => `"${text.replaceAll('"', '""')}"`;

/** The classifier gives `sure` to the true species of most items, and to its neighbour for every fifth. */
export function priors(items, sure = 0.6, species = trees) {
  const rows = Array.from({ length: items }, (_, item) => {
    const pair = [truthOf(item, species), truthOf(item ^ 1, species)];
    const [first, second] = item % 5 === 4 ? pair.reverse() : pair;
    return `${itemFile(item)},${cell(first)},${sure}\n${itemFile(item)},${cell(second)},${0.9 * (1 - sure)}\n`;
  });
  return `item,label,probability\n${rows.join("")}`;
}

export function dataFolder({ items = 24, species = trees, classified = true } = {}) {
  const folder = newFolder();
  for (const name of species) {
    for (let serial = 0; serial < 4; ++serial) {
      put(folder, `examples/${name}/${serial}.svg`, drawing(name, serial));
    }
  }
  for (let item = 0; item < items; ++item) {
    put(folder, `items/${itemFile(item)}`, drawing(truthOf(item, species), item));
  }
  if (classified) {
    put(folder, "priors.csv", priors(items, 0.6, species));
    put(
      folder,
      "taxonomy.csv",
      `label,parent\n${species.map((name) => `${cell(name)},${cell(name.split(" ")[0])}\n`).join("")}`,
    );
  }
  return folder;
}
