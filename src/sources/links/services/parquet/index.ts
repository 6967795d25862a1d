import { writeFile } from "node:fs/promises";
import pLimit from "p-limit";
import { messageOf, Problem } from "../../../../base/problem.ts";
import { createWorkerPool, type WorkerPool } from "../../../../base/workers.ts";
import { selectToParquet } from "../../../../duckdb/parquet.ts";
import { identifier, literal, readParquet } from "../../../../duckdb/sql.ts";
import { unreadable } from "../../../../formats/reading/table.ts";
import { nameOf } from "../../download.ts";
import { tooLarge } from "../../problems.ts";
import type { Field, LinkJob, Opened, Service } from "../../service.ts";
import { bindKnown } from "../../where/bind.ts";
import { groupsWanted, mayMeet } from "./pruning.ts";
import { openRemote } from "./remote-file.ts";

const FILES_AT_ONCE = 8;

/** One file of a table, with the columns that its folders name. */
export interface Part {
  url: URL;
  partition: Record<string, string | null>;
}

type Footers = typeof import("./footer.ts");
let footers: WorkerPool<Footers> | undefined;

export const geoParquet: Service = {
  recognises: ({ pathname }) => /\.(geo)?parquet$/i.test(pathname),
  open: (url, job) => openParquet([{ url, partition: {} }], nameOf(url), job),
};

/** Fetches only the row groups that may hold a wanted row, and makes one file of them. */
export async function openParquet(parts: Part[], name: string, job: LinkJob): Promise<Opened> {
  const { signal, config } = job;
  footers ??= createWorkerPool<Footers>(new URL("./footer.ts", import.meta.url));
  const pool = footers;
  const keys = keysOf(parts);
  const known = bindKnown(job.filter.where, keys);
  const likely = parts.filter(({ partition }) => mayMeet(known, extremesOf(partition, keys)));

  let total = 0;
  async function plan(part: Part) {
    const remote = await openRemote(part.url, job.web);
    if (!remote) return undefined;
    const outline = await pool.run("outline", remote.footer, { signal }).catch((error) => {
      signal.throwIfAborted();
      throw unreadable(`${nameOf(part.url)} cannot be read. Its footer is damaged.`, error);
    });
    const kept = likely.includes(part) ? await groupsWanted(outline, job) : [];
    const ranges = kept.flatMap((index) => outline.groups[index] ?? []).map(({ range }) => range);
    total += ranges.reduce((sum, [start, end]) => sum + end - start, 0);
    if (total > config.MAX_UPLOAD_MB * 1e6) {
      const columns = [...outline.fields, ...keys].map((field) => field.name);
      throw tooLarge(
        `over ${config.MAX_UPLOAD_MB} MB, the most that is loaded (MAX_UPLOAD_MB)`,
        job,
        columns,
      );
    }
    const footer = await pool.run("footerFor", { footer: remote.footer, kept }, { signal });
    return {
      ...part,
      read: remote.read,
      ranges,
      footer,
      isWhole: kept.length === outline.groups.length,
    };
  }
  // With no row wanted, one file still gives the columns.
  const plans = await eachOf(likely.length ? likely : parts.slice(0, 1), plan);
  const [first] = parts;
  if (first && parts.length === 1 && keys.length === 0 && (plans[0]?.isWhole ?? true))
    return { file: first.url };

  let done = 0;
  const usable = plans.map((one) => one ?? fail(name));
  const wanted = usable.filter(({ ranges }) => ranges.length > 0);
  const selects = await eachOf(
    wanted.length ? wanted : usable.slice(0, 1),
    async ({ read, ranges, footer, partition }) => {
      async function* bytes() {
        yield "PAR1";
        for (const range of ranges) {
          for await (const piece of read(...range)) {
            done += piece.length;
            job.progress(done, total);
            yield piece;
          }
        }
        yield footer;
      }
      const path = await job.scratch("parquet");
      await writeFile(path, bytes(), { signal });
      return { path, partition };
    },
  );
  return { saved: { name, path: await joined(selects, keys, job) } };
}

function fail(name: string): never {
  throw unreadable(
    `${name} cannot be read. One of its files is not Parquet, or cannot be read in parts.`,
  );
}

/** After one fails, no other is started. */
function eachOf<Item, Result>(
  items: Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(FILES_AT_ONCE);
  return limit.map(items, work).finally(() => limit.clearQueue());
}

/** The columns that folders name. Digits with a zero in front are a code. */
function keysOf(parts: Part[]): Field[] {
  const names = new Set(parts.flatMap(({ partition }) => Object.keys(partition)));
  const isNumber = (name: string) =>
    parts.every(({ partition }) => /^(0|-?[1-9]\d{0,14})$/.test(partition[name] ?? "0"));
  return [...names].map((name) => ({ name, type: isNumber(name) ? "number" : "text" }));
}

function extremesOf(partition: Part["partition"], keys: Field[]) {
  const pairs = keys.flatMap(({ name, type }) => {
    const text = partition[name];
    const value = type === "number" ? Number(text) : text;
    return text == null ? [] : [[name, [value, value]]];
  });
  return Object.fromEntries(pairs);
}

async function joined(
  files: (Pick<Part, "partition"> & { path: string })[],
  keys: Field[],
  job: LinkJob,
): Promise<string> {
  const [first] = files;
  if (first && files.length === 1 && keys.length === 0) return first.path;
  const names = keys.map(({ name }) => literal(name.toLowerCase()));
  const selects = files.map(({ path, partition }) => {
    const added = keys.map(({ name, type }) => {
      const text = partition[name];
      return `, ${text == null ? "NULL" : literal(text)}::${type === "number" ? "BIGINT" : "VARCHAR"} AS ${identifier(name)}`;
    });
    return `SELECT COLUMNS(lambda c: lower(c) NOT IN (${["''", ...names]}))${added.join("")} FROM ${readParquet(path)}`;
  });
  return selectToParquet(selects.join(" UNION ALL BY NAME "), job).catch((error) => {
    if (error instanceof Problem || job.signal.aborted) throw error;
    throw unreadable(
      `The folder's files do not make one table. ${messageOf(error).split("\n")[0]?.replaceAll(job.config.cacheDir, "")}`,
      error,
    );
  });
}
