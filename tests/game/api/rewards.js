import assert from "node:assert/strict";
import { test } from "node:test";
import { dataFolder } from "../support/folder.js";
import { played, serve, sqlite } from "../support/server.js";

/** Trained players at one picture, which no votes can validate. Each has vote(), and fate() for [fate, credit]. */
async function atOnePicture(t, names, flags = {}) {
  const server = await serve(t, { data: dataFolder({ items: 1 }), threshold: 1, ...flags });
  const players = [];
  for (const name of names) {
    const player = await server.signUp(name);
    player.quizPoints = 10 * (await player.train()).length;
    player.vote = async (answer) => {
      await player.post("/api/task");
      return (await player.put("/api/items/0/vote", answer)).news;
    };
    player.fate = async () => {
      const { fate, credit, points } = (await player.get("/api/history")).news[0];
      assert.equal((await player.get("/api/me")).points, player.quizPoints + credit + points);
      return [fate, credit + points];
    };
    players.push(player);
  }
  return [await server.admin(), ...players];
}

test("a vote pays more than a quiz answer at once, twice that when others agree, and 50 in the end", async (t) => {
  const [admin, ann, bob, cat] = await atOnePicture(t, ["ann", "bob", "cat"], { "max-votes": 3 });
  const { fate, credit, label } = await ann.vote({ species: [2] });
  assert.deepEqual([fate, credit > 10 && credit <= 20, label], ["waiting", true, null]);
  assert.equal((await bob.vote({ species: [2] })).fate, "agreed");
  assert.deepEqual(await ann.fate(), ["agreed", 2 * credit]);
  const { updates, unread } = await ann.get("/api/me");
  assert.deepEqual([updates, unread, (await ann.get("/api/news")).news], [1, 0, []]);
  await cat.vote({ species: [1] });
  assert.deepEqual(await ann.fate(), ["expert", 2 * credit]);
  const { ranking } = await cat.get("/api/ranking");
  assert.deepEqual([ranking[2].name, ranking[2].rank, (await cat.get("/api/me")).rank], ["cat", 3, 3]);
  assert.equal((await admin.get("/api/players")).players[ann.id].points, ann.quizPoints + 2 * credit);

  const owed = (await cat.fate())[1];
  await admin.put("/api/items/0/label", { species: [2] });
  assert.deepEqual(
    [await ann.fate(), await cat.fate()],
    [
      ["validated", 50],
      ["validated", 0],
    ],
  );
  assert.deepEqual([(await ann.get("/api/me")).lost, (await cat.get("/api/me")).lost], [0, owed]);
  await admin.ok("DELETE", "/api/items/0");
  assert.deepEqual([await ann.fate(), (await ann.get("/api/me")).lost], [["removed", 0], 50]);
});

test("guessing earns next to nothing, and hedging no more than one pick", async (t) => {
  const [, ann, bob, cat, dan, eve] = await atOnePicture(t, ["ann", "bob", "cat", "dan", "eve"]);
  const { credit } = await ann.vote({ species: [1] });
  const hedged = await bob.vote({ species: [1, 2, 3, 4, 5, 6] });
  assert.ok(hedged.credit < credit / 2);
  assert.deepEqual(await ann.fate(), ["waiting", credit]);
  await cat.vote({ species: [2] });
  assert.ok((await dan.vote({ group: (await dan.find("Acer")).id })).credit < credit);
  assert.deepEqual(await ann.fate(), ["waiting", credit]);
  await eve.vote({ species: [2] });
  assert.deepEqual([await ann.fate(), (await ann.get("/api/me")).lost], [["disputed", 0], credit]);

  const clicker = await (await serve(t, { threshold: 1 })).signUp("clicker");
  let task = null;
  for (let clicks = 0; !task; { task } = await clicker.post("/api/task")) {
    await clicker.train((right, wrong) => [++clicks % 6 ? wrong : right]);
  }
  assert.ok((await clicker.put(`/api/items/${task.item}/vote`, { species: [1] })).news.credit <= 1);
});

test("an answer can be changed once, so trying one after another shows no other vote", async (t) => {
  const [, ann, bob, cat] = await atOnePicture(t, ["ann", "bob", "cat"]);
  const refused = (who, why) => who.refused(409, why, "PUT", "/api/items/0/vote", { species: [3] });
  await ann.vote({ species: [2] });
  const { credit } = await bob.vote({ species: [2] });
  const first = await cat.vote({ species: [1] });
  const second = await cat.vote({ species: [2] });
  assert.deepEqual([first.fate, first.can_change, second.fate, second.can_change], ["waiting", true, "waiting", false]);
  assert.equal(second.credit, first.credit);
  assert.equal((await bob.vote({ species: [2] })).credit, credit);
  await refused(cat, /changed once/);
  await refused(bob, /until you are told/);
  await bob.ok("DELETE", "/api/items/0/vote");
  await refused(bob, /taken your answer to this picture back/);
});

test("a validated slip can be taken back, and a vote that was found wrong cannot", async (t) => {
  const [admin, ann, bob] = await atOnePicture(t, ["ann", "bob"]);
  await ann.vote({ species: [2] });
  await bob.vote({ species: [1] });
  await admin.put("/api/items/0/label", { species: [2] });
  assert.deepEqual([(await ann.get("/api/overview")).helped, (await bob.get("/api/overview")).helped], [1, 0]);
  await bob.refused(409, /no longer be taken back/, "DELETE", "/api/items/0/vote");
  const { points } = await ann.get("/api/me");
  assert.equal((await ann.ok("DELETE", "/api/items/0/vote")).account.points, points - 50);
});

test("a vote that is taken back, banned or erased takes its credit and its agreement along", async (t) => {
  const [admin, ann, bob] = await atOnePicture(t, ["ann", "bob"]);
  const { credit } = await ann.vote({ species: [2] });
  await bob.refused(404, /no vote of yours/, "GET", "/api/items/0/vote");
  await bob.vote({ species: [2] });
  for (const banned of [true, false]) {
    await admin.put(`/api/players/${bob.id}/ban`, { banned });
    assert.deepEqual(await ann.fate(), banned ? ["waiting", credit] : ["agreed", 2 * credit]);
  }
  await admin.ok("DELETE", `/api/players/${bob.id}`);
  assert.deepEqual(await ann.fate(), ["waiting", credit]);

  const cat = await ann.server.signUp("cat");
  await cat.task();
  const { points } = await cat.get("/api/me");
  await cat.put("/api/items/0/vote", { species: [1] });
  assert.equal((await cat.get("/api/items/0/vote")).news.vote[0].id, 1);
  assert.equal((await cat.ok("DELETE", "/api/items/0/vote")).account.points, points);
  assert.deepEqual([(await cat.get("/api/history")).news, (await admin.sheet("votes")).length], [[], 1]);
});

test("the day's goal counts from the player's midnight, and a missed day ends the streak", async (t) => {
  const { server, ann } = await played(t, { data: dataFolder({ items: 45 }), threshold: 1 });
  const midnight = Math.floor(Date.now() / 1000) - 3600;
  const day = async (daysOn) => {
    const { votes, streak, last } = (await ann.get(`/api/overview?midnight=${midnight + 86400 * daysOn}`)).today;
    return [votes, streak, last !== null];
  };
  await server.stop();
  // Ten votes today, yesterday and the day before, five on the day before that, and ten more before those.
  sqlite(server.flags.db, "UPDATE news SET voted = voted - 86400 * (item / 10 + (item BETWEEN 35 AND 39))");
  await server.start();
  assert.deepEqual(
    [await day(0), await day(1), await day(2)],
    [
      [10, 3, true],
      [0, 3, false],
      [0, 0, false],
    ],
  );
  assert.equal((await ann.get(`/api/history?since=${midnight}`)).news.length, 10);
  await ann.refused(400, /must be one of waiting/, "GET", "/api/history?only=lost");
});
