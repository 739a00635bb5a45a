// Runs the real program on a free port of loopback. GAME_SERVER names it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "./client.js";
import { dataFolder, newFolder } from "./folder.js";

export const program = process.env.GAME_SERVER;
export const password = "correct horse";

export class Server {
  /** It is stopped when the test ends. Unless a test asks for it, it does no upkeep by itself. */
  constructor(test, flags = {}) {
    this.flags = {
      data: dataFolder(),
      db: join(newFolder(), "game.db"),
      port: 0,
      "refit-seconds": 86400,
      questions: 12,
      threshold: 0.9,
      ...flags,
    };
    this.visitor = new Client(this);
    this.output = "";
    test.after(async () => {
      await this.stop();
      assert.doesNotMatch(this.output, /Sanitizer|runtime error/);
    });
  }

  /** Resolves once it listens, or rejects with what it printed. `shell` runs before it, in its process. */
  async start(flags = {}, shell = ":") {
    const words = Object.entries({ ...this.flags, ...flags }).flatMap(([name, value]) =>
      value === null ? [] : value === true ? [`--${name}`] : [`--${name}`, `${value}`],
    );
    this.process = spawn("sh", ["-c", `${shell}; exec "$@"`, "sh", program, ...words]);
    this.ended = once(this.process, "close");
    const from = this.output.length;
    this.url = await new Promise((resolve, reject) => {
      for (const stream of [this.process.stdout, this.process.stderr]) {
        stream.on("data", (text) => {
          this.output += text;
          this.output.slice(from).replace(/is at (\S+)\n/, (_, url) => resolve(url));
        });
      }
      this.ended.then(([code]) => reject(new Error(`exit ${code}: ${this.output.slice(from)}`)));
    });
    this.adminPassword = [...this.output.matchAll(/with the password (\S+)/g)].at(-1)?.[1];
    return this;
  }

  async stop(signal = "SIGTERM") {
    this.process?.kill(signal);
    await this.ended;
  }

  async #enter(path, body) {
    const { token, account } = await this.visitor.post(path, body);
    return Object.assign(new Client(this, token), { id: account.id, name: account.name });
  }
  signUp = (name) => this.#enter("/api/accounts", { name, password, expertise: "beginner" });
  logIn = (name, given = password) => this.#enter("/api/login", { name, password: given });
  admin = () => this.logIn("admin", this.adminPassword);
}

export const serve = (test, flags) => new Server(test, flags).start();

/** A project in which ann has named every picture. */
export async function played(test, flags = { threshold: 0.75 }) {
  const server = await serve(test, flags);
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  await ann.play();
  await admin.post("/api/refit");
  return { server, admin, ann, data: server.flags.data };
}

export const sqlite = (db, input) => execFileSync("sqlite3", [db], { input, encoding: "utf8" }).trim();

/** Waits for something that the server does in the background. */
export async function eventually(holds) {
  for (let tries = 0; !(await holds()); ++tries) {
    assert.ok(tries < 1200, `it never happened: ${holds}`);
    await sleep(50);
  }
}
