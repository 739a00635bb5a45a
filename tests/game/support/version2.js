// What the frozen database of version 2 was made with.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { move, put } from "./folder.js";

/** Turns dataFolder({items: 6, ending: "svg"}) into that database's folder. */
export function version2Folder(data) {
  move(data, "examples/Acer rubrum", "examples/Acer sanguineum");
  move(data, "items/0001.svg", "items/2026/0001.svg");
  rmSync(join(data, "items/0002.svg"));
  put(data, "observations.csv", "picture,item\n0000.svg,pair\n2026/0001.svg,pair\n");
  return data;
}

/** The replies that show what a project holds. */
export async function everything(admin, ann) {
  const replies = {};
  for (const path of ["items", "log", "export/votes.csv", "export/labels.csv", "export/identifications.csv"]) {
    replies[path] = await admin.get(`/api/${path}`);
  }
  const { precision, warnings } = await admin.get("/api/progress");
  const news = await ann.get("/api/history");
  news.news.forEach((entry) => delete entry.can_undo); // It changes with the time.
  return { ...replies, precision, warnings, me: await ann.get("/api/me"), news };
}
