import { newCallId, newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import type { Job } from "../duckdb/parquet.ts";
import { storedTable } from "../duckdb/stored-table.ts";
import { rereadFile } from "../formats/reread.ts";
import { copyOfVersion } from "../state/library-copies.ts";
import type { Link, Version } from "../state/library-rows.ts";
import type { Thread } from "../state/threads.ts";
import { invoke } from "../tools/invoke.ts";
import type { Refreshed } from "../wire/library.ts";
import type { Value } from "../wire/values.ts";
import { carryReading, lostCorrections } from "./columns/mapping.ts";
import { compareTables } from "./compare.ts";
import { findRowKey, fingerprintOf } from "./fingerprint.ts";
import { keptOf } from "./keep.ts";
import { type GivenSecrets, RecipeSecrets } from "./secrets.ts";
import type { RecipeServices } from "./work.ts";

export interface RefreshJob extends Required<Job> {
  secrets: GivenSecrets;
  /** The caller's, for toolsets that take credentials. */
  headers?: Headers;
}

export function linkIn({ name, link }: Version): Link {
  if (link) return link;
  const detail = `${name} did not come from a link. To update it, keep a newer file or result under its name.`;
  throw new Problem("not_a_link", detail, { status: 409 });
}

/** Fetches a kept link again. Other rows become its next version; a failure changes nothing. */
export async function refresh(
  services: RecipeServices,
  owner: string,
  name: string,
  job: RefreshJob,
): Promise<Refreshed> {
  const { threads } = services;
  const library = threads.libraryOf(owner);
  const newest = await library.get(name);
  const link = linkIn(newest);
  const thread = await threads.openOrCreate(owner, newId(), { hidden: true });
  try {
    const now = await fetchAgain(services, thread, link, job);
    const naming = { stem: "earlier", bareFirst: false };
    const was = await thread.values.insert(copyOfVersion(newest, name), naming);
    const difference = await differenceOf(thread, was, now, job);
    if (!difference) {
      await library.markChecked(newest);
      const display = `Nothing has changed since version ${newest.version}.`;
      return { changed: false, display, item: await library.item(name) };
    }
    const item = await library.put(name, { ...keptOf(now), link });
    return { changed: true, display: `Now version ${item.version}. ${difference}.`, item };
  } finally {
    await threads.delete(thread);
  }
}

async function fetchAgain(
  services: RecipeServices,
  thread: Thread,
  link: Link,
  { secrets, headers, signal }: RefreshJob,
): Promise<Value> {
  const toolbox = services.profiles.everything;
  const entry = toolbox.find(link.tool);
  if (!entry) throw toolbox.unknown(link.tool);
  if (link.input) {
    const { name: stem, ...input } = link.input;
    await thread.values.insert(input, { stem, bareFirst: true });
  }
  const given = new RecipeSecrets([link]).fill(link, secrets);
  const call = { ...entry, arguments: given, callId: newCallId(), thread, signal, headers };
  const { failure, plain, stored } = await invoke(services, call);
  if (failure) throw new Problem(failure.error, plain ?? failure.detail);
  const value = link.part
    ? [...stored.values()].find(({ file }) => file?.part === link.part)
    : stored.get(link.field);
  if (!value) {
    const detail = `The link no longer has “${link.part ?? link.field}”. Load it in a conversation, and keep the part that you want.`;
    throw new Problem("not_found", detail);
  }
  if (!link.part && stored.size > 1) {
    const detail =
      "The link now has several sheets or layers. Load it in a conversation, and keep the one that you want.";
    throw new Problem("ambiguous_layer", detail);
  }
  if (!link.corrections) return value;
  const corrections = carryReading(link.corrections, (name) => name);
  const { name } = await rereadFile(services, thread, value, corrections, signal);
  const { origin, ...read } = await thread.values.get(name);
  return {
    ...read,
    origin: { ...origin, doubts: [...origin.doubts, ...lostCorrections(link.corrections)] },
  };
}

/** In words. Undefined if there is none. */
async function differenceOf({ values }: Thread, was: Value, now: Value, job: Job) {
  if ((await fingerprintOf(values, was, job)) === (await fingerprintOf(values, now, job))) return;
  if (!was.table || !now.table) return "It has other content";
  const [table, present] = [await storedTable(values, was), await storedTable(values, now)];
  const columns = table.columns.map(({ name }) => name);
  const recorded = {
    name: was.name,
    rows: table.rows,
    columns,
    rowKey: await findRowKey(table, job),
  };
  return (await compareTables(recorded, { table }, present, job)).display;
}
