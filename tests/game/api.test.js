// The topics run in one process, so that the last test can tell that they have used every route.

import assert from "node:assert/strict";
import { test } from "node:test";
import "./api/accounts.js";
import "./api/audit.js";
import "./api/backup.js";
import "./api/connections.js";
import "./api/experts.js";
import "./api/exports.js";
import "./api/features.js";
import "./api/folder.js";
import "./api/guards.js";
import "./api/identity.js";
import "./api/manage.js";
import "./api/pictures.js";
import "./api/play.js";
import "./api/rewards.js";
import "./api/storage.js";
import { operations, succeeded } from "./support/client.js";

test("every route has given a reply that matches the OpenAPI file", () => {
  assert.deepEqual(
    operations.map(({ operationId }) => operationId).filter((id) => !succeeded.has(id)),
    [],
  );
});
