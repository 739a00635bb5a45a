import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { operations } from "../support/client.js";
import { dataFolder, put } from "../support/folder.js";
import { trees } from "../support/pictures.js";
import { password, serve } from "../support/server.js";

/** Unlike fetch, it sends any path and any headers. */
function raw(server, path, { method = "GET", headers = {}, body } = {}) {
  return new Promise((resolve, reject) => {
    const sent = request(server.url, { path, method, headers, agent: false }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: response.headers, text });
    });
    sent.on("error", reject).end(body);
  });
}

test("the server's routes are the OpenAPI file's, and each checks its role", async (t) => {
  const server = await serve(t);
  const line = ({ method, path, role }) => `${method} ${path} ${role}`;
  assert.deepEqual((await server.visitor.get("/api")).routes.map(line).sort(), operations.map(line).sort());

  const [admin, banned, player, expert] = [
    await server.admin(),
    await server.signUp("b"),
    await server.signUp("p"),
    await server.signUp("e"),
  ];
  await admin.put(`/api/players/${banned.id}/role`, { role: "admin" });
  await admin.put(`/api/players/${banned.id}/ban`, { banned: true });
  await admin.put(`/api/players/${expert.id}/role`, { role: "expert" });
  const ladder = ["anyone", "account", "player", "expert", "admin"];
  for (const { method, path, role } of operations) {
    for (const [rung, client] of [server.visitor, banned, player, expert].slice(0, ladder.indexOf(role)).entries()) {
      await client.refused(rung === 0 ? 401 : 403, /log in|banned|needs the role/, method, path.replace(/{\w+}/, "1"));
    }
  }
});

test("no wrong field or id gets past a refusal", async (t) => {
  const server = await serve(t);
  const admin = await server.admin();
  for (const { method, path, requestBody } of operations) {
    const fields = Object.keys(requestBody?.content["application/json"].schema.properties ?? {});
    for (const value of fields.length > 0 ? [-1, 1.5, 2 ** 40, [-1], [[1]], ["1"], [2 ** 32], {}] : []) {
      const { status, reply } = await admin.send(
        method,
        path.replace("{id}", "0"),
        Object.fromEntries(fields.map((name) => [name, value])),
      );
      assert.ok(
        status === 400 || (/news.read|resume/.test(path) && value === 2 ** 40),
        `${path} ${JSON.stringify(value)}: ${reply.error}`,
      );
    }
    for (const id of path.includes("{")
      ? ["", "-1", "x", "9999", "4294967296", "1e3", "1.0", "1,2", "1%20", "0x1"]
      : []) {
      await admin.refused(404, /there is no/, method, path.replace(/{\w+}/, id));
    }
  }
  for (const path of [
    "items/1/picture?photo=",
    "items?species=",
    "items?group=",
    "log?before=",
    "species/1/merge?into=",
  ]) {
    await admin.refused(400, /whole number|by their ids/, "GET", `/api/${path}2e0`);
  }
  assert.equal(Object.keys(await admin.items()).length, 24);
  await admin.refused(405, /lists the routes/, "PUT", "/api/ranking");
  assert.doesNotMatch(server.output, /error/);
});

test("other sites cannot post, or reach the server under their own name", async (t) => {
  const server = await serve(t);
  const { headers } = await server.visitor.send("POST", "/api/accounts", {
    name: "ann",
    password,
    expertise: "beginner",
  });
  assert.match(headers.get("Set-Cookie"), /HttpOnly; SameSite=Strict/);
  const page = {
    Cookie: `other=1; ${headers.get("Set-Cookie").split(";")[0]}`,
    "Content-Type": "application/json",
    Origin: server.url,
  };
  const post = async (change) =>
    (await raw(server, "/api/training", { method: "POST", headers: { ...page, ...change }, body: "{}" })).status;
  assert.equal(await post({}), 200);
  assert.equal(await post({ Origin: "https://other.example" }), 403);
  assert.equal(await post({ Origin: "null" }), 403);
  assert.equal(await post({ "Content-Type": "text/plain" }), 415);
  assert.equal(await post({ Host: "other.example", Origin: "http://other.example" }), 403);
  assert.match(server.url, /^http:\/\/127\.0\.0\.1:/);
});

test("behind a proxy, it takes the proxy's name and its word for the client's address", async (t) => {
  const server = await serve(t, { origin: "https://game.example", "sign-ups": 1 });
  const signUp = (name, client) =>
    raw(server, "/api/accounts", {
      method: "POST",
      headers: {
        Host: "game.example",
        Origin: "https://game.example",
        "Content-Type": "application/json",
        "X-Forwarded-For": client,
      },
      body: JSON.stringify({ name, password, expertise: "beginner" }),
    });
  assert.match((await signUp("ann", "203.0.113.1")).headers["set-cookie"][0], /; Secure/);
  assert.equal((await signUp("bob", "203.0.113.2")).status, 200);
  assert.equal((await signUp("cat", "203.0.113.3, 203.0.113.1")).status, 429);
});

test("a body must be a small JSON object", async (t) => {
  const server = await serve(t);
  const post = async (body, headers) =>
    (
      await raw(server, "/api/login", {
        method: "POST",
        headers: { "Content-Type": "application/json", ...headers },
        body,
      })
    ).status;
  const login = JSON.stringify({ name: "admin", password: server.adminPassword });
  assert.equal(await post(login.padEnd(16384)), 200);
  assert.equal(await post(login.padEnd(16385)), 413);
  assert.equal(await post("", { "Content-Length": 10 ** 10 }), 413);
  assert.equal(await post(login, { "Transfer-Encoding": "chunked" }), 200);
  assert.equal(await post(login.padEnd(16385), { "Transfer-Encoding": "chunked" }), 413);
  assert.equal(await post("", { "Content-Length": "1e3" }), 400);
  for (const body of ["{", "[]", "[".repeat(16000), Buffer.from('{"name":"\xff"}', "latin1")]) {
    assert.equal(await post(body), 400);
  }
});

test("nothing in the folder but its pictures is served", async (t) => {
  const data = dataFolder({ items: 2 });
  put(data, "truth.csv", "the answers");
  put(data, "items/notes.txt", "the answers");
  symlinkSync(join(data, "truth.csv"), join(data, "items/link.jpg"));
  const server = await serve(t, { data });
  const admin = await server.admin();
  assert.deepEqual(
    (await admin.get("/api/items")).items.map(({ file }) => file),
    ["0000.jpg", "0001.jpg"],
  );
  assert.match((await admin.get("/api/progress")).warnings.join(), /2 files, such as "items.link.jpg", are left out/);
  for (const path of [
    "/truth.csv",
    "/items/0000.jpg",
    "/../main.cpp",
    "/%2e%2e/main.cpp",
    "/api/items/..%2ftruth.csv/picture",
    `/${data}/truth.csv`,
  ]) {
    assert.equal((await raw(server, path, { headers: { Authorization: `Bearer ${admin.token}` } })).status, 404, path);
  }
});

test("nothing reveals a question's species before it is answered", async (t) => {
  const server = await serve(t);
  const ann = await server.signUp("ann");
  const addresses = async () =>
    (await ann.post("/api/training")).session.quizzes.flatMap(({ questions }) =>
      questions.map(({ picture }) => picture),
    );
  const [first, again] = [await addresses(), await addresses()];
  assert.equal(new Set([...first, ...again]).size, 2 * first.length);
  assert.equal(new Set(first.map(({ length }) => length)).size, 1);

  // Whatever is served with a name is never asked.
  const named = [];
  for (let id = 0; id <= 4 * trees.length; ++id) {
    const { status, reply } = await ann.send("GET", `/api/references/${id}`);
    named.push(...(status === 200 ? [reply] : []));
  }
  assert.equal(named.length, trees.length);
  const headerLists = new Set();
  for (const address of first) {
    const { headers, reply } = await ann.send("GET", address);
    assert.ok(!named.some((known) => known.equals(reply)));
    headerLists.add(JSON.stringify([...headers].filter(([name]) => name !== "content-length")));
  }
  assert.equal(headerLists.size, 1);
});
