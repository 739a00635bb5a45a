import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "../support/client.js";
import { eventually, password, serve } from "../support/server.js";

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
  await server.visitor.refused(429, /this name; try again in 15 minutes/, "POST", "/api/login", {
    name: "Ann",
    password,
  });
  await server.logIn("bob");
  for (let round = 0; round < 89; ++round) {
    await server.visitor.refused(403, /wrong/, "POST", "/api/login", { name: `nobody ${round}`, password });
  }
  await server.visitor.refused(429, /your address/, "POST", "/api/login", { name: "bob", password });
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
