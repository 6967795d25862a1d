import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";

/** Runs SQL in a thread, and gives the short name of its result. */
export async function table(thread, sql) {
  return (await thread.call("query", { sql })).stored.rows;
}

export async function select(thread, sql) {
  return thread.rows(await table(thread, sql));
}

/** A point, in SQL that needs no extension. */
export const point = (x, y) => `('POINT (' || (${x}) || ' ' || (${y}) || ')')::GEOMETRY`;

export function expectWithin(actual, expected, share) {
  expect(Math.abs(actual / expected - 1), `${actual} against ${expected}`).toBeLessThan(share);
}

/** An empty folder for the length of a file or `describe`. */
export function useFolder() {
  const folder = mkdtempSync(join(tmpdir(), "plumbline-test-"));
  afterAll(() => rm(folder, { recursive: true, force: true }));
  return folder;
}
