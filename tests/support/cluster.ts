import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { newId } from "../../src/base/ids.ts";
import { startLoopback } from "./loopback.ts";
import { postgresPrograms } from "./needs.ts";

/** PostgreSQL refuses to run as root. */
function run(program, ...args) {
  const asUser = process.getuid?.() === 0 ? ["runuser", "-u", "postgres", "--"] : [];
  const [first, ...rest] = [...asUser, join(postgresPrograms, program), ...args];
  return promisify(execFile)(first, rest, { cwd: "/" });
}

export async function freePort() {
  const server = await startLoopback(() => new Response());
  await server.close();
  return new URL(server.url).port;
}

/** A PostgreSQL server of the test's own, which it may stop and start. */
export async function startCluster() {
  const folder = join(tmpdir(), `plumbline-pg-${newId()}`);
  const port = await freePort();
  await run("initdb", "-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync");
  const start = () =>
    run("pg_ctl", "-D", folder, "-l", `${folder}/log`, "-o", `-p ${port} -k ${folder}`, "start");
  const stop = (mode = "fast") => run("pg_ctl", "-D", folder, "-m", mode, "stop");
  await start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start,
    stop,
    async remove() {
      await stop("immediate").catch(() => {});
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
