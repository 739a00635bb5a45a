import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { eventually, serve, Server } from "../support/server.js";

async function open(t, server) {
  const socket = connect(new URL(server.url).port, "127.0.0.1").on("error", () => {});
  t.after(() => socket.destroy());
  await once(socket, "connect");
  return socket.resume();
}

test("idle connections keep nobody waiting, even past the limit on open files", async (t) => {
  const server = await new Server(t).start({}, "ulimit -n 600");
  const idle = [];
  while (idle.length < 700) {
    idle.push(await open(t, server));
    idle.at(-1).write(idle.length % 2 ? "" : "GET /api HTTP/1.1\r\nHost: local");
  }
  assert.equal((await (await server.signUp("ann")).play(1)).length, 1);
  await eventually(() => idle[0].destroyed);
  assert.ok(!idle.at(-1).destroyed);
});

test("a request for a range gets the whole reply, and HEAD gets none of its body", async (t) => {
  const server = await serve(t);
  const admin = await server.admin();
  for (const path of ["/css/base.css", "/api/items/0/picture", "/api/export/labels.csv", "/api/me"]) {
    const get = async (headers, method = "GET") => {
      const reply = await fetch(server.url + path, {
        method,
        headers: { Authorization: `Bearer ${admin.token}`, ...headers },
      });
      const [length, range] = ["Content-Length", "Content-Range"].map((name) => reply.headers.get(name));
      return [reply.status, range, Number(length), Buffer.from(await reply.arrayBuffer())];
    };
    const whole = await get({});
    assert.deepEqual(whole.slice(0, 3), [200, null, whole[3].length]);
    for (const Range of ["bytes=0-9", "bytes=5-", "bytes=0-1,4-5", "bytes=999999-", "nonsense"]) {
      assert.deepEqual(await get({ Range }), whole, `${path} ${Range}`);
    }
    assert.deepEqual(await get({}, "HEAD"), [...whole.slice(0, 3), Buffer.alloc(0)]);
  }
});
