// What the benchmarks of the game need: the server on loopback, a client, pictures and random numbers.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** A folder that goes when the benchmark ends. @param {string} parent */
export function scratchFolder(parent) {
  const folder = mkdtempSync(join(parent, "game-benchmark-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  process.on("SIGINT", () => process.exit(130));
  return folder;
}

/** Resolves once it listens. @param {string} program @param {string[]} flags */
export async function startServer(program, flags) {
  const child = spawn(program, [...flags, "--port", "0", "--sign-ups", "1000"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.on("exit", () => child.kill());
  const stop = () => Promise.all([once(child, "close"), child.kill()]);
  let password = "";
  for await (const line of createInterface({ input: child.stdout })) {
    password = line.match(/password (\S+)/)?.[1] ?? password;
    const url = line.match(/is at (\S+)/)?.[1];
    if (url) {
      child.stdout.resume();
      return { url, password, pid: child.pid, stop };
    }
  }
  throw new Error("the server did not start");
}

/** One account, on a connection of its own. */
export class Client {
  #agent = new Agent({ keepAlive: true, timeout: 3000 });
  token = "";

  /** @param {string} url */
  constructor(url) {
    this.url = url;
  }

  /** @param {string} method @param {string} path @param {object} [body] @returns {Promise<Buffer>} */
  bytes(method, path, body, keep = true) {
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" };
    return new Promise((resolve, reject) => {
      const sent = request(this.url + path, { method, headers, agent: this.#agent }, (response) => {
        /** @type {Buffer[]} */
        const parts = [];
        response.on("data", (part) => (keep || response.statusCode !== 200) && parts.push(part));
        response.on("end", () =>
          response.statusCode === 200
            ? resolve(Buffer.concat(parts))
            : reject(new Error(`${method} ${path}: ${parts}`)),
        );
      });
      sent.on("error", reject).end(body && JSON.stringify(body));
    });
  }

  /** @template Reply @param {string} method @param {string} path @param {object} [body] @returns {Promise<Reply>} */
  async json(method, path, body) {
    return JSON.parse((await this.bytes(method, path, body)).toString());
  }

  /** Plays the next quiz to its end. @param {(picture: string, choices: Card[]) => Promise<number[]>} choose */
  async quiz(choose) {
    /** @returns {Promise<{session: Session}>} */
    const ask = () => this.json("POST", "/api/training");
    let { session } = await ask();
    const quiz = session.quizzes.findIndex(({ questions }) => !questions[0].answered);
    for (let question = 0; question < session.quizzes[quiz].questions.length; ++question) {
      const { choices, questions } = session.quizzes[quiz];
      const species = await choose(questions[question].picture, choices);
      /** @type {{comes_back: boolean}} */
      const reply = await this.json("POST", "/api/answers", { session: session.number, quiz, question, species });
      session = reply.comes_back ? (await ask()).session : session;
    }
  }

  /** Signs up, or logs in if there is a password. @param {string} name */
  async enter(name, password = "") {
    const path = password ? "/api/login" : "/api/accounts";
    /** @type {{token: string}} */
    const { token } = await this.json("POST", path, {
      name,
      password: password || "a simulated player",
      expertise: "beginner",
    });
    this.token = token;
    return this;
  }
}

/** Waits until the server has read its whole folder. @param {Client} admin */
export async function takeIn(admin) {
  for (let waiting = 1; waiting > 0;) {
    ({ waiting } = /** @type {{waiting: number}} */ (await admin.json("POST", "/api/scan")));
  }
}

/** Runs libvips' program. @param {(string | number)[]} words */
export const vips = (...words) => execFileSync("vips", words.map(String));

/** The same picture as another file, by a comment after its first marker. @param {Buffer} jpeg @param {number} serial */
export const numbered = (jpeg, serial) =>
  Buffer.concat([
    jpeg.subarray(0, 2),
    Buffer.from(`\xff\xfe\x00\x0a${`${serial}`.padStart(8)}`, "latin1"),
    jpeg.subarray(2),
  ]);

/** Numbers from 0 to 1, by Park and Miller's rule. @param {number} seed */
export function randomNumbers(seed) {
  let state = 1 + ((seed * 2654435761) % 2147483646);
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}
