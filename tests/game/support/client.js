// A client that holds every reply, and every request that is accepted, against the OpenAPI file.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import SwaggerParser from "@apidevtools/swagger-parser";
import Ajv from "ajv";
import { speciesIn } from "./pictures.js";

const spec = await SwaggerParser.validate(
  fileURLToPath(new URL("../../../examples/game_server/page/openapi.yaml", import.meta.url)),
);

/** So that a field which the file does not describe fails the test. */
function close(node) {
  if (node && typeof node === "object") {
    Object.values(node).forEach(close);
    if (node.properties) {
      node.additionalProperties = false;
    }
  }
}
close(spec);

export const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    method: method.toUpperCase(),
    path,
    role: operation["x-role"],
  })),
);
/** The ids of the operations that have been answered with 200. */
export const succeeded = new Set();

const ajv = new Ajv();
function conform(schema, value, what) {
  const check = ajv.compile(schema);
  assert.ok(check(value), `${what}: ${ajv.errorsText(check.errors)} in ${JSON.stringify(value)}`);
}

export class Client {
  constructor(server, token = "") {
    this.server = server;
    this.token = token;
  }

  async send(method, path, body, headers = {}) {
    const response = await fetch(this.server.url + path, {
      method,
      headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json", ...headers },
      body: method === "GET" ? undefined : JSON.stringify(body ?? {}),
    });
    const type = response.headers.get("Content-Type").replace(/;.*/, "");
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = type === "application/json" ? JSON.parse(bytes) : String(bytes);
    const reply = /json|text/.test(type) ? text : bytes;
    const operation = operations.find(
      (each) => each.method === method && new RegExp(`^${each.path.replace(/{\w+}/, "[^/]*")}(\\?|$)`).test(path),
    );
    conform(
      (operation?.responses[response.status] ?? spec.components.responses.Refusal).content[type].schema,
      text,
      `${method} ${path}`,
    );
    if (response.ok) {
      conform(
        operation.requestBody?.content["application/json"].schema ?? { type: "object", maxProperties: 0 },
        body ?? {},
        path,
      );
      succeeded.add(operation.operationId);
    }
    return { status: response.status, headers: response.headers, reply };
  }

  async ok(method, path, body) {
    const { status, reply } = await this.send(method, path, body);
    assert.equal(status, 200, `${method} ${path}: ${reply.error}`);
    return reply;
  }
  get = (path) => this.ok("GET", path);
  post = (path, body) => this.ok("POST", path, body);
  put = (path, body) => this.ok("PUT", path, body);

  async refused(status, pattern, method, path, body, headers) {
    const got = await this.send(method, path, body, headers);
    assert.equal(got.status, status, `${method} ${path}: ${got.reply.error}`);
    assert.match(got.reply.error, pattern);
  }

  async find(name) {
    return (await this.get(`/api/search?q=${encodeURIComponent(name)}`)).found.find((card) => card.name === name);
  }

  /** Answers a session's open questions, and those that come back. `pick` gets the right choice and a wrong one. */
  async train(pick = (right) => [right], ask = () => this.post("/api/training")) {
    let { session } = await ask();
    const feedback = [];
    for (const [quiz, { choices }] of session.quizzes.entries()) {
      for (let question = 0; question < session.quizzes[quiz].questions.length; ++question) {
        const { picture, answered } = session.quizzes[quiz].questions[question];
        const name = speciesIn(await this.get(picture));
        const [right, wrong] = [true, false].map((is) => choices.find((card) => (card.name === name) === is).id);
        if (!answered) {
          feedback.push(
            await this.post("/api/answers", { session: session.number, quiz, question, species: pick(right, wrong) }),
          );
          assert.equal(feedback.at(-1).truth, right);
          session = feedback.at(-1).comes_back ? (await ask()).session : session;
        }
      }
    }
    return feedback;
  }

  /** Trains until there is a task, or no need to. The task has its true species' id in `truth`. */
  async task() {
    const { task, reason } = await this.post("/api/task");
    if (reason === "train_first") {
      await this.train();
      return this.task();
    }
    return task && { ...task, truth: (await this.find(speciesIn(await this.get(task.picture)))).id };
  }

  /** Votes on up to so many tasks, and returns them. */
  async play(most = Infinity, answer = (task) => ({ species: [task.truth] })) {
    const done = [];
    for (let task; done.length < most && (task = await this.task()); done.push(task)) {
      await this.put(`/api/items/${task.item}/vote`, {
        ...answer(task),
        offered: task.suggestions.map(({ id }) => id),
      });
    }
    return done;
  }

  /** Each item's standing, by its name. */
  async items(query = "") {
    const all = {};
    for (let from = ""; from !== null;) {
      const { items, next } = await this.get(`/api/items?${query}&from=${encodeURIComponent(from)}`);
      items.forEach((item) => (all[item.file] = item));
      from = next;
    }
    return all;
  }

  warnings = async () => (await this.get("/api/progress")).warnings;

  /** An export's rows, by column. No cell may have a comma. */
  async sheet(name) {
    const [header, ...rows] = (await this.get(`/api/export/${name}.csv`))
      .trimEnd()
      .split("\n")
      .map((line) => line.split(","));
    return rows.map((cells) => Object.fromEntries(header.map((column, place) => [column, cells[place]])));
  }
}
