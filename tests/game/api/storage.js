import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { dataFolder, itemFile, move, newFolder, truthOf } from "../support/folder.js";
import { speciesIn } from "../support/pictures.js";
import { eventually, password, serve, Server, sqlite } from "../support/server.js";
import { everything, version2Folder } from "../support/version2.js";

/** Trains and votes until a request fails, and counts what was acknowledged. */
async function playOn(player, heard) {
  for (;;) {
    const { session } = await player.post("/api/training");
    for (const [quiz, { choices, questions }] of session.quizzes.entries()) {
      for (const [question] of [...questions.entries()].filter(([, { answered }]) => !answered)) {
        await player.post("/api/answers", { session: session.number, quiz, question, species: [choices[0].id] });
        ++heard.answers;
        const { task } = await player.post("/api/task");
        if (task) {
          await player.put(`/api/items/${task.item}/vote`, { species: [task.suggestions[0].id] });
          heard.votes.add(`${itemFile(task.item)} ${player.name} ${task.suggestions[0].name}`);
        }
      }
    }
  }
}

async function assertNothingLost(admin, player, heard, unanswered) {
  const { quiz_answers } = await player.get("/api/me");
  assert.ok(
    quiz_answers >= heard.answers && quiz_answers <= heard.answers + unanswered,
    `${quiz_answers} for ${heard.answers}`,
  );
  heard.answers = quiz_answers;
  const stored = new Set(
    (await admin.sheet("votes")).map(({ item, annotator, label }) => `${item} ${annotator} ${label}`),
  );
  assert.deepEqual(
    [...heard.votes].filter((vote) => !stored.has(vote)),
    [],
  );
}

test("killed at random moments, amid refits and snapshots, it loses nothing that it has acknowledged", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 3000 }), threshold: 1, "refit-seconds": 0.02 });
  const admin = await server.admin();
  await eventually(async () => (await admin.post("/api/scan")).waiting === 0);
  const players = [];
  for (const name of ["ann", "bob", "cat", "dan"]) {
    const player = await server.signUp(name);
    players.push([player, { answers: (await player.train()).length, votes: new Set() }]);
  }
  const snapshots = async () => {
    for (;;) {
      await admin.post("/api/snapshot");
    }
  };
  const votes = () => players.reduce((sum, [, heard]) => sum + heard.votes.size, 0);
  for (let kills = 0, lot = 1; kills < 20; ++kills) {
    if (kills % 5 === 4) {
      await admin.post("/api/snapshot"); // One that is sure to end.
    }
    const before = votes();
    const work = Promise.allSettled([...players.map((each) => playOn(...each)), ...(kills % 2 ? [snapshots()] : [])]);
    await eventually(() => votes() > before);
    await sleep((lot = (lot * 48271) % 2147483647) % 200);
    await server.stop("SIGKILL");
    for (const { reason } of await work) {
      assert.match(reason.message, /fetch failed|terminated/);
    }
    await server.start();
    for (const [player, heard] of players) {
      await assertNothingLost(admin, player, heard, 1);
    }
  }
});

test("on a full disk, a change is refused whole and the server stays up", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 600 }), threshold: 1 });
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  const heard = { answers: (await ann.train()).length, votes: new Set() };
  await server.stop();
  await server.start({}, "ulimit -f 3000");
  await assert.rejects(playOn(ann, heard), /could not store this/);
  assert.ok(heard.votes.size > 0);
  await assertNothingLost(admin, ann, heard, 0);
  await server.stop("SIGKILL");
  await server.start();
  await assertNothingLost(admin, ann, heard, 0);
  assert.equal((await ann.get("/api/me")).votes, heard.votes.size);
});

// A checkpoint on one connection, beside a commit on another, is what SQLite's WAL-reset bug needs.
test("only one connection can write to the database, even during upkeep", async (t) => {
  const server = await serve(t);
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  await Promise.all([ann.play(), admin.post("/api/refit"), admin.post("/api/snapshot"), admin.get("/api/backup")]);
  // SQLite keeps the file of a closed connection open while another holds a lock, so that one would show too.
  const open = `/proc/${server.process.pid}`;
  const modes = readdirSync(`${open}/fd`)
    .filter(
      (number) => statSync(`${open}/fd/${number}`, { throwIfNoEntry: false })?.ino === statSync(server.flags.db).ino,
    )
    .map((number) => readFileSync(`${open}/fdinfo/${number}`, "utf8").match(/flags:\s*\d*(\d)/)[1]);
  assert.deepEqual([modes.filter((mode) => mode !== "0").length, modes.includes("0")], [1, true]);
});

test("reading takes no write lock, and reports leave no memory behind", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 600 }) });
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  const [task] = await ann.play(20);
  const writer = spawn("sqlite3", [server.flags.db]);
  t.after(() => writer.kill());
  writer.stdin.write("BEGIN IMMEDIATE; SELECT 1;\n");
  await once(writer.stdout, "data");
  for (const path of [
    "me",
    "news",
    "history",
    "overview",
    "gallery",
    "ranking",
    "skills",
    "search?q=acer",
    `items/${task.item}/picture`,
  ]) {
    await ann.get(`/api/${path}`);
  }
  for (const path of ["progress", "queue", "items", "items/1", "log", "species", "confusions", "export/votes.csv"]) {
    await admin.get(`/api/${path}`);
  }
  const memoryAfter = async (views) => {
    for (let view = 0; view < views; ++view) {
      await admin.get("/api/players");
    }
    return Number(readFileSync(`/proc/${server.process.pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1]);
  };
  const before = await memoryAfter(8);
  assert.ok((await memoryAfter(40)) < 1.05 * before);
});

test("readers and writers take turns, and a reader sees all that was acknowledged", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 3000 }), threshold: 1 });
  const admin = await server.admin();
  await eventually(async () => (await admin.post("/api/scan")).waiting === 0);
  const players = await Promise.all(["ann", "bob", "cat", "dan"].map(server.signUp));
  let [votes, reads] = [0, 0];
  const busy = () => votes < 100 || reads < 100;
  const write = async (player) => {
    while (busy()) {
      const cast = await player.play(1);
      votes += cast.length;
    }
  };
  const read = async () => {
    for (; busy(); ++reads) {
      const acknowledged = votes;
      assert.ok((await admin.get("/api/progress")).votes >= acknowledged);
    }
  };
  await Promise.all([...players.map(write), read(), read(), read()]);
});

test("a second server, a newer database and another program's file are refused", async (t) => {
  const first = await serve(t);
  const { data, db } = first.flags;
  await assert.rejects(serve(t, { data, db }), /exit 2.*in use by another server/);
  await first.signUp("ann");
  await first.stop();
  sqlite(db, "PRAGMA user_version = 99");
  await assert.rejects(first.start(), /has version 99/);
  const foreign = join(newFolder(), "other.db");
  sqlite(foreign, "CREATE TABLE theirs (x)");
  const bytes = readFileSync(foreign);
  await assert.rejects(serve(t, { db: foreign }), /another program's database/);
  assert.deepEqual(readFileSync(foreign), bytes);
  await assert.rejects(serve(t, { db: join(data, "priors.csv") }), /exit 2.*priors.csv.*not a database/);
});

test("no file keeps a password, a token, or an erased player's name and log", async (t) => {
  const server = await serve(t, { "refit-seconds": 0.05 });
  const { db } = server.flags;
  const [admin, leaver, spammer] = [
    await server.admin(),
    await server.signUp("Leaving-Soon"),
    await server.signUp("Spamming-Away"),
  ];
  const onDisk = (text) =>
    readdirSync(dirname(db)).some(
      (file) => !file.endsWith(".cache") && readFileSync(join(dirname(db), file)).includes(text),
    );
  await leaver.play(3);
  await leaver.put("/api/skills/announced", { species: [1] });
  await spammer.play(3);
  assert.deepEqual([leaver.name, password, leaver.token].map(onDisk), [true, false, false]);
  assert.equal(statSync(db).mode & 0o077, 0);
  const logged = Number(sqlite(db, "SELECT max(number) FROM log"));

  await leaver.refused(403, /wrong/, "POST", "/api/me/deletion", { password: "a guess" });
  await leaver.post("/api/me/deletion", { password });
  await admin.ok("DELETE", `/api/players/${spammer.id}`);
  await leaver.refused(401, /log in/, "GET", "/api/me");
  assert.deepEqual(await admin.sheet("votes"), []);
  await eventually(() => ![leaver.name, "leaving-soon", spammer.name].some(onDisk));
  // The names can leave the files before the snapshot has pruned the log.
  await eventually(() => sqlite(db, "SELECT erased FROM project") === "0");
  await server.stop();
  assert.equal(sqlite(db, `SELECT count(*) FROM log WHERE number <= ${logged}; SELECT count(*) FROM offers`), "0\n0");
  assert.equal(sqlite(db, "SELECT count(*) FROM news; SELECT count(*) FROM announced"), "0\n0");
});

// Projects hold databases like this one, so it is never written again: a release that cannot open it is wrong.
test("a database of version 1 opens whole", async (t) => {
  const frozen = (name) => readFileSync(new URL(`../version1/${name}`, import.meta.url), "utf8");
  const server = new Server(t, { data: dataFolder({ items: 6, ending: "svg" }), threshold: null, questions: null });
  sqlite(server.flags.db, frozen("database.sql"));
  await server.start();
  const [admin, ann] = [await server.logIn("admin"), await server.logIn("ann")];
  const withoutExposed = (await admin.get("/api/export/votes.csv")).replace(/,(exposed|false)$/gm, "");
  assert.equal(withoutExposed, frozen("votes.csv"));
  // The frozen export has an arbitrary runner-up for the known picture. It is the classifier's best other species.
  const labels = frozen("labels.csv").replace("known,2,2,none of these,", "known,2,2,Érable à sucre,");
  assert.equal(await admin.get("/api/export/labels.csv"), labels);
  const { points, news } = JSON.parse(frozen("ann.json"));
  assert.equal((await ann.get("/api/me")).points, points);
  assert.deepEqual(
    (await ann.get("/api/news")).news.map(({ item, label }) => [item, label.name]),
    news,
  );
  for (const { item, picture } of (await ann.get("/api/news")).news) {
    assert.equal(speciesIn(await ann.get(picture)), truthOf(item));
  }
  assert.deepEqual([(await admin.get("/api")).title, (await ann.get("/api/me")).unread], ["The Plant Game", 5]);
  assert.equal((await admin.post("/api/spot-check")).task.item, 1);
  assert.deepEqual((await admin.find("Acer opalus")).references, ["/api/references/1"]);
  assert.deepEqual(await admin.warnings(), []);
  await ann.train();

  move(server.flags.data, "items/0005.svg", "items/moved.svg");
  await admin.post("/api/scan");
  assert.equal((await admin.items())["moved.svg"].voters, 2);
});

test("a database of version 2 opens whole", async (t) => {
  const frozen = (name) => readFileSync(new URL(`../version2/${name}`, import.meta.url), "utf8");
  const data = version2Folder(dataFolder({ items: 6, ending: "svg" }));
  const server = new Server(t, { data, threshold: null, questions: null });
  sqlite(server.flags.db, frozen("database.sql"));
  await server.start();
  const [admin, ann] = [await server.logIn("admin"), await server.logIn("ann")];
  assert.deepEqual(await everything(admin, ann), JSON.parse(frozen("replies.json")));
  assert.equal(speciesIn(await ann.get((await admin.items()).pair.pictures[1])), truthOf(1));
  move(data, "examples/Acer sanguineum", "examples/Acer rubrum");
  assert.equal((await admin.post("/api/scan")).species, 0);
  assert.ok((await (await server.signUp("bob")).play()).length > 0);
});
