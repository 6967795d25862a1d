// A child process that holds DuckDB, so that the server can end what DuckDB cannot interrupt.
import { renameSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type DuckDBConnection, type DuckDBInstance, listValue } from "@duckdb/node-api";
import { codeOf, messageOf } from "../../base/problem.ts";
import { createInstance } from "../instance.ts";
import { copyToParquet } from "../sql.ts";
import { openBox, withTables } from "./box.ts";
import { createGiven } from "./given.ts";
import type {
  BoxedQuery,
  InputOf,
  Reply,
  Request,
  ResultOf,
  SharedPaths,
  Statement,
  TaskName,
  WorkerSettings,
} from "./protocol.ts";
import { spoolResult, wholeResult } from "./results.ts";
import { isSpent, lowerPriority, measureUsage } from "./usage.ts";

const WATCH_EVERY_MS = 10;

const settings: WorkerSettings = JSON.parse(process.argv[2] ?? "");
const { memoryMb, folders } = settings;
const send = (reply: Reply, then?: () => void) => process.send?.(reply, () => then?.());

const own = createInstance(
  { DUCKDB_EXTENSION_DIR: settings.extensionDir },
  {
    memory_limit: `${memoryMb.own}MiB`,
    temp_directory: folders.spill,
    enable_external_file_cache: "false",
  },
);
const boxes = new Map<string, DuckDBInstance>();
let connection: DuckDBConnection | undefined;
let lastSpool: string | undefined;
let task = new AbortController();

async function connect(): Promise<DuckDBConnection> {
  connection ??= await (await own).instance.connect();
  return connection;
}

function reset(): void {
  connection?.closeSync();
  connection = undefined;
}

async function execute(how: "run" | "stream", { sql, parameters, given }: Statement) {
  if (given) await createGiven(await connect(), given);
  const values = Object.entries(parameters ?? {}).map(([name, value]) => [
    name,
    Array.isArray(value) ? listValue(value) : value,
  ]);
  return (await connect())[how](sql, parameters && Object.fromEntries(values));
}

async function boxFor(shared: SharedPaths): Promise<DuckDBInstance> {
  const key = JSON.stringify(shared);
  const box = boxes.get(key) ?? (await openBox(settings, shared, (await own).spatial));
  boxes.set(key, box);
  return box;
}

async function enterBox({ shared }: BoxedQuery): Promise<DuckDBConnection> {
  reset();
  connection = await (await boxFor(shared)).connect();
  return connection;
}

const TASKS: { [Name in TaskName]: (input: InputOf<Name>) => Promise<ResultOf<Name>> } = {
  async start(box) {
    if (box) await boxFor(box);
    return { spatial: (await own).spatial };
  },
  run: async (statement) => void (await execute("run", statement)),
  rows: async (statement) => wholeResult(await execute("run", statement)),
  async spool({ folder, isBounded, ...statement }) {
    lastSpool = folder;
    const result = await execute(isBounded ? "run" : "stream", statement);
    await spoolResult(result, folder, (batch) => send({ type: "batch", batch }), task.signal);
  },
  async writeBoxed(query) {
    const boxed = await enterBox(query);
    const result = join(folders.box, "result.parquet");
    return withTables(boxed, query, folders.box, async (select) => {
      const { rowsChanged } = await boxed.run(copyToParquet(select, result));
      renameSync(result, query.output);
      return rowsChanged;
    });
  },
  async readBoxed(query) {
    const boxed = await enterBox(query);
    return withTables(boxed, query, folders.box, async (select, columns) => ({
      columns,
      rows: await wholeResult(await boxed.run(select)),
    }));
  },
};

async function perform(name: TaskName, input: unknown): Promise<Reply> {
  const isBoxed = name === "writeBoxed" || name === "readBoxed";
  const usage = measureUsage(isBoxed ? memoryMb.box : memoryMb.own);
  task = new AbortController();
  let isHeavy = false;
  // DuckDB works on other threads, so this one is free to watch it.
  const watch = setInterval(() => {
    if (usage.isOverMemory()) send({ type: "out_of_memory" }, die);
    if (!isHeavy && usage.isHeavy()) {
      isHeavy = true;
      send({ type: "heavy" });
    }
    // An interrupt that arrives before a statement has started is lost, so it is repeated.
    if (task.signal.aborted) connection?.interrupt();
  }, WATCH_EVERY_MS);
  try {
    const result = await TASKS[name](input as never);
    return { type: "done", result, spent: isSpent() };
  } catch (error) {
    const message = messageOf(error);
    const spent = /(FATAL|INTERNAL) Error/.test(message) || isSpent();
    return { type: "failed", message, code: codeOf(error), spent };
  } finally {
    clearInterval(watch);
  }
}

/** An ordinary exit would wait for DuckDB's threads. */
function die(): void {
  process.kill(process.pid, "SIGKILL");
}

function abandon(): void {
  try {
    for (const folder of [...Object.values(folders), lastSpool]) {
      if (folder) rmSync(folder, { recursive: true, force: true });
    }
  } finally {
    die();
  }
}

process.on("message", async (request: Request) => {
  if (request.type === "interrupt") task.abort();
  else if (request.type === "give_way") lowerPriority();
  else if (request.type === "reset") reset();
  else {
    send(await perform(request.name, request.input));
    if (!request.inSession) reset();
  }
});
// The channel closes however the server ends, even by SIGKILL, and may have while this was loading.
process.on("disconnect", abandon);
if (!process.connected) abandon();
// These reach a whole process group, and the server still needs its workers to finish its runs.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
// If the machine or container runs out of memory, Linux should take this process, not the server.
writeFile("/proc/self/oom_score_adj", "1000", { flag: "r+" }).catch(() => {});
