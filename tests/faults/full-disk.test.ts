import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { plumbline, startProcess } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";

describe.skipIf(lacks("mounts"))("a full disk", () => {
  let settings;
  let server;
  let disk;

  beforeAll(async () => {
    settings = await isolatedSettings("embedded");
    const small = `${settings.env.DATA_DIR}/small`;
    const mount = `mkdir small && mount -t tmpfs -o size=200m tmpfs small && cp -r postgres small && exec "$@"`;
    server = await startProcess(
      { ...settings.env, DATA_DIR: small },
      {
        command: ["unshare", "-rm", "sh", "-c", mount, "sh", ...plumbline],
        cwd: settings.env.DATA_DIR,
      },
    );
    disk = `/proc/${server.pid}/root${small}`;
  });
  afterAll(async () => {
    await server?.stop();
    await settings.remove();
  });

  /** The failure of a call, of its run, or of the request. */
  async function failureOf(thread, rows) {
    const response = await thread.start(
      `/query sql="SELECT md5(random()::VARCHAR) AS noise FROM range(${rows})"`,
    );
    return response.text();
  }

  test.each([
    ["nothing can be written", 0, 50_000],
    ["a result would leave the database no room for its log", 40e6, 700_000],
  ])(
    "when %s, that is said, and all works again once there is room",
    async (_when, freeBytes, rows) => {
      const thread = server.thread();
      await thread.call("query", { sql: "SELECT 1 AS kept" });
      const { bavail, bsize } = statfsSync(disk);
      writeFileSync(`${disk}/filler`, Buffer.alloc(Math.max(0, bavail * bsize - freeBytes)));
      const failure = await failureOf(thread, rows);
      rmSync(`${disk}/filler`);
      expect(failure).toContain("disk_full");

      const { stored } = await thread.call("query", { sql: "FROM rows_1" });
      expect(await thread.value(stored.rows)).toEqual([{ kept: 1 }]);
    },
  );
});
