import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "../support/client.js";
import { newFolder } from "../support/folder.js";
import { eventually, password, serve, Server, sqlite } from "../support/server.js";

test("a sign-up is checked, and names that look alike are one name", async (t) => {
  const server = await serve(t);
  const refuse = (status, pattern, change) =>
    server.visitor.refused(status, pattern, "POST", "/api/accounts", {
      name: "Bo",
      password,
      expertise: "expert",
      ...change,
    });
  await server.signUp(" Zoë Li ");
  for (const name of ["zoëli", "Zoe\u0308 Li", "ADMIN"]) {
    await refuse(409, /is taken/, { name });
  }
  for (const name of ["", " \u200b", "x".repeat(41)]) {
    await refuse(400, /1 to 40/, { name });
  }
  for (const name of ["a\nb", "a\u0000b", "a\u202eb"]) {
    await refuse(400, /control/, { name });
  }
  await refuse(400, /name must be a string/, { name: 7 });
  await refuse(400, /8 to 200/, { password: "short" });
  await refuse(400, /beginner, intermediate, expert/, { expertise: "guru" });
  assert.equal((await server.logIn("ZOË LI")).name, "Zoë Li");
  const { account } = await server.visitor.post("/api/accounts", { name: "Bo", password, expertise: "expert" });
  assert.deepEqual([account.expertise, account.role], ["expert", "player"]);
});

test("a login ends with a logout, a new password, or time", async (t) => {
  const server = await serve(t);
  const [phone, laptop, tablet] = [await server.signUp("ann"), await server.logIn("ann"), await server.logIn("ann")];
  await phone.post("/api/logout");
  await phone.refused(401, /log in/, "GET", "/api/me");
  await laptop.refused(403, /wrong/, "PUT", "/api/me/password", { password: "a guess", new_password: "another one" });
  const { token } = await laptop.put("/api/me/password", { password, new_password: "another one" });
  await tablet.refused(401, /log in/, "GET", "/api/me");
  const renewed = new Client(server, token);
  const reset = await (await server.admin()).post(`/api/players/${(await renewed.get("/api/me")).id}/password`);
  await renewed.refused(401, /log in/, "GET", "/api/me");

  await server.stop();
  await server.start({ "login-days": 1e-6 });
  const brief = await server.logIn("ann", reset.password);
  await eventually(async () => (await brief.send("GET", "/api/me")).status === 401);
});

test("guesses and sign-ups have limits, and right passwords do not use them up", async (t) => {
  const server = await serve(t, { "sign-ups": 2 });
  await server.signUp("ann");
  await server.signUp("bob");
  const forged = { "X-Forwarded-For": "203.0.113.9" };
  await server.visitor.refused(
    429,
    /sign-ups/,
    "POST",
    "/api/accounts",
    { name: "cat", password, expertise: "beginner" },
    forged,
  );
  for (let round = 0; round < 10; ++round) {
    await server.logIn("bob");
    await server.visitor.refused(403, /wrong/, "POST", "/api/login", { name: "ann", password: "a guess" });
  }
  await server.visitor.refused(429, /this name; try again in (60|[1-5]?\d) seconds?/, "POST", "/api/login", {
    name: "Ann",
    password,
  });
  await server.logIn("bob");
  let wrong = 10;
  while ((await server.visitor.send("POST", "/api/login", { name: `nobody ${wrong}`, password })).status === 403) {
    assert.ok(++wrong < 110);
  }
  assert.ok(wrong >= 100);
  await server.visitor.refused(429, /your address/, "POST", "/api/login", { name: "bob", password });
});

test("wrong passwords slow down their own address alone, and a new password starts afresh", async (t) => {
  const server = await serve(t, { origin: "https://game.example" });
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  const logIn = async (name, given, client) =>
    (await server.visitor.send("POST", "/api/login", { name, password: given }, { "X-Forwarded-For": client })).status;
  for (const [name, right] of Object.entries({ admin: server.adminPassword, ann: password })) {
    const guesses = await Promise.all(Array.from({ length: 11 }, () => logIn(name, "a guess", "203.0.113.1")));
    assert.deepEqual(guesses.sort(), [...Array(10).fill(403), 429]);
    assert.equal(await logIn(name, right, "203.0.113.2"), 200);
  }
  assert.equal(await logIn("ann", (await admin.post(`/api/players/${ann.id}/password`)).password, "203.0.113.1"), 200);
});

test("setting the clock back does not lengthen the wait", async (t) => {
  const clock = join(newFolder(), "clock");
  writeFileSync(clock, "+365d");
  const library = execFileSync("faketime", ["-m", "now", "printenv", "LD_PRELOAD"], { encoding: "utf8" }).trim();
  const faked = `LD_PRELOAD='${library}' FAKETIME_TIMESTAMP_FILE=${clock} FAKETIME_NO_CACHE=1 DONT_FAKE_MONOTONIC=1`;
  const server = await new Server(t).start({}, `export ${faked} NO_FAKE_STAT=1`);
  const guess = ["POST", "/api/login", { name: "admin", password: "a guess" }];
  const { expires } = await server.visitor.post("/api/login", { name: "admin", password: server.adminPassword });
  assert.ok(expires > Date.now() / 1000 + 365 * 86400);
  for (let round = 0; round < 10; ++round) {
    await server.visitor.refused(403, /wrong/, ...guess);
  }
  writeFileSync(clock, "+0");
  await server.visitor.refused(429, /again in (60|[1-5]?\d) seconds?/, ...guess);
});

test("many right logins at once all succeed", async (t) => {
  const server = await serve(t);
  await server.signUp("ann");
  const logins = await Promise.all(Array.from({ length: 16 }, () => server.logIn("ann")));
  assert.equal(new Set(logins.map(({ token }) => token)).size, 16);
});

test("a password is the same however a keyboard spells its accents", async (t) => {
  const server = await serve(t);
  const [joined, apart] = ["NFC", "NFD"].map((form) => "crème brûlée".normalize(form));
  await server.visitor.post("/api/accounts", { name: "ann", password: apart, expertise: "beginner" });
  await server.signUp("bob");
  await server.stop();
  // Version 1 hashed a password as it came. This is its hash of the one with the accents apart.
  sqlite(
    server.flags.db,
    "UPDATE accounts SET password = '$argon2id$v=19$m=65536,t=2,p=1$l0Oa8RJxPFxAbOLBfY/8Ww$8UBWeThPadms9P5cCZJGi8THnhmL1ZMF/22RpnQSEtM' WHERE name = 'bob'",
  );
  await server.start();
  for (const name of ["ann", "bob"]) {
    assert.equal((await server.logIn(name, joined)).id, (await server.logIn(name, apart)).id);
    await server.visitor.refused(403, /wrong/, "POST", "/api/login", { name, password: "creme brulee" });
  }
});

test("the first administrator is made once, and the last cannot be lost", async (t) => {
  const server = await serve(t);
  const [admin, ann, first] = [await server.admin(), await server.signUp("ann"), server.adminPassword];
  await admin.refused(409, /last administrator/, "PUT", `/api/players/${admin.id}/role`, { role: "player" });
  await admin.refused(409, /last administrator/, "PUT", `/api/players/${admin.id}/ban`, { banned: true });
  await admin.refused(409, /last administrator/, "POST", "/api/me/deletion", { password: first });
  await admin.put(`/api/players/${ann.id}/role`, { role: "admin" });
  await ann.put(`/api/players/${admin.id}/ban`, { banned: true });

  await server.stop();
  await server.start();
  assert.equal(server.adminPassword, first);
  await server.stop();
  await server.start({ "reset-admin": true });
  assert.notEqual(server.adminPassword, first);
  await (await server.admin()).get("/api/progress");
});
