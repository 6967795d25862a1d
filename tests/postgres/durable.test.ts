import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { close, open, query } from "../../src/postgres/embedded-worker.ts";
import { createStorage } from "../support/storage.ts";

// This leans on Emscripten's objects, which a new PGlite may change without a word.
test("the embedded database waits for the disk at each commit, and at a checkpoint", async () => {
  const storage = await createStorage("embedded");
  await open(join(storage.env.DATA_DIR, "postgres"));
  const fsync = vi.spyOn(fs, "fsyncSync");
  onTestFinished(async () => {
    fsync.mockRestore();
    await close(null);
    await storage.remove();
  });
  const syncsOf = async (sql) => {
    fsync.mockClear();
    expect(await query({ sql })).toHaveProperty("rows");
    return fsync.mock.calls.length;
  };

  await syncsOf("CREATE TABLE turns (turn integer)");
  for (const turn of [1, 2, 3]) expect(await syncsOf(`INSERT INTO turns VALUES (${turn})`)).toBe(1);
  expect(await syncsOf("SELECT 1")).toBe(0);
  expect(await syncsOf("CHECKPOINT")).toBeGreaterThan(1);
});
