import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { dataFolder, newFolder, put } from "../support/folder.js";
import { eventually, program, serve, Server, sqlite } from "../support/server.js";

const run = (cwd, ...words) => promisify(execFile)(program, words, { cwd });

test("a backup that is made while people play restores all that came before it", async (t) => {
  const cwd = newFolder();
  const data = dataFolder({ items: 600, folder: join(cwd, "photos") });
  const server = await new Server(t, { data, db: null, threshold: 1, "refit-seconds": 0.02 }).start({}, `cd ${cwd}`);
  const admin = await server.admin();
  let [votes, playing] = [0, true];
  const games = ["ann", "bob", "cat", "dan"].map(async (name) => {
    for (const player = await server.signUp(name); playing && (await player.play(1)).length > 0;) {
      ++votes;
    }
  });
  const ways = {
    "command.db": () => run(cwd, "--data", "photos", "--backup", "command.db"),
    "button.db": async () => put(cwd, "button.db", await admin.get("/api/backup")),
  };
  const before = {};
  for (const [name, backUp] of Object.entries(ways)) {
    const earlier = votes;
    await eventually(() => votes > earlier + 20);
    before[name] = votes;
    await Promise.all([admin.post("/api/snapshot"), backUp()]);
  }
  playing = false;
  await Promise.all(games);
  for (const [name, least] of Object.entries(before)) {
    assert.equal(sqlite(join(cwd, name), "PRAGMA integrity_check"), "ok");
    const restored = await serve(t, { data, db: join(cwd, name), threshold: 1 });
    assert.ok((await (await restored.logIn("admin", server.adminPassword)).sheet("votes")).length >= least);
    assert.equal((await (await restored.logIn("ann")).play(1)).length, 1);
  }
  await assert.rejects(
    run(cwd, "--data", "photos", "--backup", "photos.game.db"),
    /exists; give the backup a new name/,
  );
});

test("a backup that replaces a crashed database is never mixed with its write-ahead log", async (t) => {
  const server = await serve(t);
  const { db } = server.flags;
  const cwd = newFolder();
  await server.signUp("ann");
  await run(cwd, "--db", db, "--backup", "copy.db");
  assert.deepEqual(readdirSync(cwd), ["copy.db"]);
  await server.signUp("bob");
  await server.stop("SIGKILL");
  copyFileSync(join(cwd, "copy.db"), db);
  await assert.rejects(server.start(), /exit 2.*game.db-wal is left from the database that it replaced/s);
  assert.deepEqual(readFileSync(db), readFileSync(join(cwd, "copy.db")));
  rmSync(`${db}-wal`);
  await server.start();
  await server.logIn("ann");
  await server.signUp("bob");
});

test("no empty file is made as a backup, or restored as a blank project", async (t) => {
  const cwd = newFolder();
  await assert.rejects(run(cwd, "--db", "plants.db", "--backup", "copy.db"), /there is no database plants.db/);
  assert.deepEqual(
    ["plants.db", "copy.db"].filter((name) => existsSync(join(cwd, name))),
    [],
  );
  sqlite(join(cwd, "plants.db"), `.backup ${join(cwd, "copy.db")}`);
  put(cwd, "nothing.db", "");
  for (const name of ["copy.db", "nothing.db"]) {
    await assert.rejects(serve(t, { db: join(cwd, name) }), /exit 2.*is empty. If it is a backup/s);
    await assert.rejects(run(cwd, "--db", name, "--backup", "again.db"), /is empty/);
  }
});
