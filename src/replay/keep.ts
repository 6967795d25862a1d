import { withoutSecrets } from "../base/addresses.ts";
import { mapStrings } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import type { Fact } from "../citations/facts.ts";
import { CitedTables } from "../citations/tables.ts";
import type { Job } from "../duckdb/parquet.ts";
import { libraryName } from "../state/library-names.ts";
import type { Kept, Link } from "../state/library-rows.ts";
import { refuseReplaced } from "../state/replacements.ts";
import type { Thread } from "../state/threads.ts";
import type { LibraryItem } from "../wire/library.ts";
import type { Value } from "../wire/values.ts";
import { secretMarker } from "./secrets.ts";
import type { RecipeServices } from "./work.ts";

/** Keeps a thread's value in its owner's library, as the next version of a name. */
export async function keep(
  services: RecipeServices,
  thread: Thread,
  value: Value,
  given: string,
  job: Required<Job>,
): Promise<LibraryItem> {
  const { threads, catalog, profiles } = services;
  const sources = catalog.sources.map((source) => source.name);
  const name = libraryName(given, threads.storage.reservedWords, sources);
  refuseReplaced(value);
  if (value.role === "chart") {
    throw new Problem("wrong_kind", `${value.name} is a chart. Keep the table that it draws.`);
  }
  // Refuses what retention has removed.
  await thread.values.file(value);
  const cited = { ...job, services, values: thread.values, toolbox: profiles.everything };
  const { relation } = await new CitedTables(cited).open(value.name);
  const isTyped = ({ readsData, isTyped }: Fact) => isTyped || !readsData;
  const typed = relation.hasData
    ? relation.columns.filter(isTyped).map(({ label }) => label)
    : ["*"];
  const link = await linkOf(services, thread, value);
  return threads.libraryOf(thread.owner).put(name, { ...keptOf(value), typed, link });
}

/** A value that 0.1.0 stored may have a secret in its words. */
export function keptOf(value: Value): Kept {
  const { name, kind, role, bytes, hash, originalHash, title = name, notes, table, image } = value;
  const { sources, doubts } = value.origin;
  const words = { title: withoutSecrets(title), notes: notes.map(withoutSecrets), sources, doubts };
  return { ...words, kind, role, bytes, hash: hash ?? "", originalHash, table, image, typed: [] };
}

/** The call that fetched a value from an address, if one did. */
async function linkOf(
  services: RecipeServices,
  thread: Thread,
  value: Value,
): Promise<Link | undefined> {
  const { values } = thread;
  const { origin, tool, key, file, replaces } = value;
  if (replaces) {
    const link = await linkOf(services, thread, await values.get(replaces));
    return link && { ...link, corrections: file?.corrections };
  }
  if (origin.type === "library") {
    const { name, version } = origin.arguments;
    const kept = await services.threads.libraryOf(thread.owner).find(String(name), Number(version));
    // A name that was removed and used again counts its versions anew.
    return kept?.hash === value.hash ? kept.link : undefined;
  }
  const traits = origin.type === "call" ? services.profiles.everything.find(tool)?.tool : undefined;
  const given = mapStrings(origin.arguments, secretMarker());
  const url = traits?.bringsFiles && traits.requests?.(given);
  const [input, ...others] = url
    ? await Promise.all(origin.inputs.map((it) => values.get(it)))
    : [];
  if (!url || others.length > 0 || input?.hash === null) return undefined;
  return {
    url,
    tool,
    arguments: given,
    field: key.split("/").at(-1) ?? "",
    part: file?.part,
    input: input && { ...looseOf(input), name: input.name },
  };
}

function looseOf({ seq: _seq, turn: _turn, origin, ...value }: Value) {
  return { ...value, originalHash: null, origin: { ...origin, inputs: [] } };
}
