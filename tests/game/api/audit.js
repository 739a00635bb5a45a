import assert from "node:assert/strict";
import { test } from "node:test";
import { dataFolder, truthOf } from "../support/folder.js";
import { serve } from "../support/server.js";

test("experts answer an audit as spot checks, which gives a claim and counts with intervals", async (t) => {
  const server = await serve(t, { data: dataFolder({ items: 60 }) });
  const admin = await server.admin();
  await admin.refused(409, /no audit/, "GET", "/api/export/audited-labels.csv");
  await admin.refused(400, /precision/, "POST", "/api/audit", { precision: 1 });
  assert.equal((await admin.sheet("counts"))[0].low, "");
  assert.equal((await admin.sheet("queue")).length, 60);
  await (await server.signUp("ann")).play();
  assert.deepEqual(await admin.post("/api/audit", { size: 30, precision: 0.55, counts: true }), { drawn: 30 });
  await admin.refused(409, /yet to answer 30/, "POST", "/api/audit", {});
  for (let left = 30; left > 0; --left) {
    const { task, waiting } = await admin.post("/api/spot-check");
    assert.equal(waiting, left);
    const answer = { species: [(await admin.find(truthOf(task.item))).id] };
    await admin.put(`/api/items/${task.item}/spot-check`, answer);
  }
  await server.stop();
  await server.start();

  const { claim, ...standing } = await admin.get("/api/audit");
  assert.deepEqual(standing, { drawn: 30, waiting: 0, precision: 0.55, has_intervals: true });
  assert.match(claim.sentence, new RegExp(`at least 55% of the ${claim.labels} validated labels`));
  assert.equal(
    (await admin.sheet("audited-labels")).filter(({ status }) => status === "validated").length,
    claim.labels,
  );
  const { low, high } = (await admin.sheet("counts")).find(({ label }) => label === truthOf(0));
  assert.ok(Number(low) <= 10 && Number(high) >= 10);
  assert.equal((await admin.get("/api/progress")).precision.checked, 0);

  await admin.post("/api/audit", { size: 1 });
  await admin.put(`/api/items/${(await admin.post("/api/spot-check")).task.item}/spot-check`, { unsure: true });
  assert.equal((await admin.get("/api/audit")).waiting, 0);
  await admin.ok("DELETE", "/api/audit");
  assert.equal((await admin.get("/api/audit")).drawn, 0);
});
