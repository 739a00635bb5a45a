// Takes the place of crowdsage-features for the tests' pictures, whose colour gives their species.
// Usage: features.js LOG [--model=NAME] --print PICTURE... It adds a line to LOG, and its pictures wait while LOG.wait exists.

import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { speciesIn, trees } from "./pictures.js";

const [log, ...words] = process.argv.slice(2);
const model = words[0].startsWith("--model=") ? words.shift().slice("--model=".length) : "plain";
const size = model === "plain" ? trees.length : trees.length + 1;
while (words.length > 1 && existsSync(`${log}.wait`)) {
  await sleep(20);
}
const features = words.slice(1).map((path) => {
  const bytes = readFileSync(path);
  const noise = createHash("sha256").update(bytes).digest();
  const species = speciesIn(bytes);
  return Array.from({ length: size }, (_, place) => (trees[place] === species ? 1 : 0) + noise[place] / 600);
});
appendFileSync(log, `${model}: ${features.length}\n`);
console.log(JSON.stringify({ model, identity: `of-${size}`, size, features }));
