import assert from "node:assert/strict";
import { test } from "node:test";
import { dataFolder, itemFile, truthOf } from "../support/folder.js";
import { played, serve } from "../support/server.js";

async function newExpert(server, admin, name) {
  const expert = await server.signUp(name);
  await admin.put(`/api/players/${expert.id}/role`, { role: "expert" });
  return expert;
}

test("what the crowd cannot settle goes to the experts, who can see why", async (t) => {
  const { admin, ann } = await played(t, { threshold: 1 });
  const { items, waiting } = await admin.get("/api/queue");
  assert.equal(waiting, 24);
  const path = `/api/items/${items[0].item}`;
  const { explanation: why, candidates } = await admin.get(path);
  assert.deepEqual([why.votes[0].player, why.votes[0].answer.name], ["ann", truthOf(items[0].item)]);
  assert.ok(Math.abs(why.prior + why.votes[0].log_odds + why.adjustment - why.log_odds) < 1e-4);
  assert.ok(Math.abs(why.log_odds - Math.log(candidates[0].probability / candidates[1].probability)) < 0.1);

  assert.equal((await admin.put(`${path}/label`, { species: [why.votes[0].answer.id] })).status, "known");
  assert.equal((await admin.get("/api/queue")).waiting, 23);
  assert.equal((await ann.get("/api/news")).news[0].points, 50);
  await admin.put(`${path}/label`, {});
  assert.deepEqual(
    (await ann.get("/api/news")).news.map(({ withdrawn, points }) => [withdrawn, points]),
    [[true, 0]],
  );
  const maples = (await admin.find("Acer rubrum")).parent.id;
  assert.equal((await admin.put(`${path}/label`, { group: maples })).taxon.kind, "group");
});

test("the explanation is of an expert's label, even against the votes", async (t) => {
  const { admin } = await played(t);
  await admin.put("/api/items/0/label", { species: [(await admin.find("Tilia cordata")).id] });
  const { explanation: why, candidates, log } = await admin.get("/api/items/0");
  assert.deepEqual(
    [why.winner.name, why.runner_up.name, candidates[0].species.name, log[0].by],
    ["Tilia cordata", truthOf(0), "Tilia cordata", "admin"],
  );
  assert.ok(why.votes[0].log_odds < 0);
  await admin.put("/api/items/0/label", { group: (await admin.find("Tilia cordata")).parent.id });
  const { explanation: genus } = await admin.get("/api/items/0");
  assert.deepEqual(
    [genus.expert.name, genus.winner.name, Math.abs(genus.prior) < 10],
    ["Tilia", "Tilia cordata", true],
  );
});

test("two experts get different pictures, and neither overwrites the other unseen", async (t) => {
  const { server, admin } = await played(t, { threshold: 1 });
  const eve = await newExpert(server, admin, "eve");
  const [{ item }, other] = await Promise.all([admin, eve].map((expert) => expert.post("/api/queue/next")));
  assert.notEqual(item, other.item);
  assert.deepEqual(await admin.post("/api/queue/next"), { item });
  assert.ok((await eve.get("/api/queue")).items.every((each) => each.item !== item));
  assert.deepEqual(await eve.post(`/api/items/${item}/hold`), { held_by: "admin" });

  const path = `/api/items/${item}/label`;
  const { version } = (await eve.get(`/api/items/${item}`)).standing;
  const changed = await admin.put(path, { species: [1], version });
  await eve.refused(409, /admin has changed this picture since/, "PUT", path, { species: [2], version });
  await eve.refused(409, /admin has changed/, "PUT", path, { species: [2] });
  assert.equal((await eve.put(path, { species: [2], version: changed.version })).label.id, 2);

  const next = await admin.post("/api/queue/next");
  assert.ok(![item, other.item].includes(next.item));
  assert.notDeepEqual(await admin.post("/api/queue/next", { passed: [next.item] }), next);
});

test("a picture that is sent back takes more votes", async (t) => {
  const { server, admin } = await played(t, { threshold: 1, "max-votes": 1 });
  const bob = await server.signUp("bob");
  assert.equal((await bob.post("/api/task")).reason, "nothing_open");
  assert.equal((await admin.post("/api/items/7/resume")).status, "open");
  await admin.refused(409, /needs an expert/, "POST", "/api/items/7/resume");
  assert.deepEqual(
    (await bob.play()).map(({ item }) => item),
    [7],
  );
  const { status, voters } = (await admin.get("/api/items/7")).standing;
  assert.deepEqual([status, voters], ["needs_expert", 2]);
});

test("spot checks cannot be chosen, and measure the precision", async (t) => {
  const { admin } = await played(t);
  for (const agrees of [true, true, false]) {
    const { task } = await admin.post("/api/spot-check");
    assert.deepEqual((await admin.post("/api/spot-check")).task, task);
    const species = [agrees ? (await admin.find(truthOf(task.item))).id : 0];
    await admin.refused(409, /not your spot check/, "PUT", `/api/items/${task.item ^ 1}/spot-check`, { species });
    assert.equal((await admin.put(`/api/items/${task.item}/spot-check`, { species })).agreed, agrees);
  }
  const { precision, items } = await admin.get("/api/progress");
  assert.deepEqual([precision.checked, precision.right, items.known], [3, 2, 3]);
  assert.ok(Math.abs(precision.low - 0.0943) < 1e-3);
});

test("a spot check takes a genus or no answer, and stays counted when its label is withdrawn", async (t) => {
  const { admin } = await played(t);
  const drawn = [];
  const check = async (answerFor) => {
    const { item } = (await admin.post("/api/spot-check")).task;
    drawn.push(item);
    await admin.refused(400, /or unsure/, "PUT", `/api/items/${item}/spot-check`, {});
    return (await admin.put(`/api/items/${item}/spot-check`, await answerFor(await admin.find(truthOf(item))))).agreed;
  };
  const otherGenus = async ({ parent }) => (await admin.find(parent.name === "Acer" ? "Quercus" : "Acer")).id;
  assert.equal(await check(() => ({ species: [0] })), false);
  assert.equal(await check(({ id }) => ({ species: [id] })), true);
  assert.equal(await check(({ parent }) => ({ group: parent.id })), null);
  assert.equal(await check(async (card) => ({ group: await otherGenus(card) })), false);
  assert.equal(await check(() => ({ unsure: true })), null);
  const { precision } = await admin.post("/api/spot-check");
  assert.deepEqual([precision.checked, precision.right, precision.undecided], [5, 1, 2]);
  for (const item of drawn) {
    await admin.put(`/api/items/${item}/label`, {});
  }
  assert.deepEqual((await admin.get("/api/progress")).precision, precision);
  while ((await admin.post("/api/spot-check")).task) {
    await check(() => ({ unsure: true }));
  }
  assert.equal(new Set(drawn).size, drawn.length);
});

test("pictures are listed by status, a page at a time", async (t) => {
  const admin = await (await serve(t, { data: dataFolder({ items: 45 }) })).admin();
  await admin.put("/api/items/3/label", { species: [1] });
  const first = await admin.get("/api/items?status=open");
  const second = await admin.get(`/api/items?status=open&from=${first.next}`);
  assert.deepEqual(
    [...first.items, ...second.items].map(({ item }) => item),
    [...Array(45).keys()].filter((item) => item !== 3),
  );
  assert.equal(second.next, null);
});

test("pictures are found by name, species, genus and status together", async (t) => {
  const admin = await (await serve(t, { data: dataFolder({ items: 14 }) })).admin();
  const [rubrum, ilex] = [await admin.find("Acer rubrum"), await admin.find("Quercus ilex")];
  await admin.put("/api/items/3/label", { species: [rubrum.id] });
  const found = async (query, items) =>
    assert.deepEqual(
      Object.keys(await admin.items(query)),
      items.map((item) => itemFile(item)),
    );
  await found("q=01", [1, 10, 11, 12, 13]);
  await found("q=2.JPG", [2, 12]);
  await found("q=%25", []);
  await found(`species=${rubrum.id}`, [0, 3, 6, 12]);
  await found(`species=${rubrum.id},${ilex.id}&status=open&q=000`, [0, 2, 6, 8, 9]);
  await found(`group=${rubrum.parent.id}&status=known`, [3]);
});
