import { withoutSecrets } from "../../base/addresses.ts";
import { isRecord } from "../../base/json.ts";
import { messageOf } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import type { Job } from "../../duckdb/parquet.ts";
import type { RecipeServices, Work } from "../../replay/work.ts";
import { titleAfter } from "../../runs/title.ts";
import { isShown } from "../../transcript/withholding.ts";
import type { MapIntent } from "../../wire/map.ts";
import type { ShareRequest, Snapshot } from "../../wire/shares.ts";
import { methodNote } from "../method.ts";
import { readContents } from "./contents.ts";
import { asTold, ToldTables } from "./guard.ts";
import { shareMap } from "./map.ts";
import { type Sharing, startSharing } from "./sharing.ts";
import { shareTurns, withoutArguments } from "./turns.ts";
import { shareValue } from "./values.ts";

/** A copy of all that a reader is shown. Opening it needs no thread, key or query. */
export async function takeSnapshot(
  services: RecipeServices,
  work: Work,
  request: ShareRequest,
  job: Required<Job>,
): Promise<{ snapshot: Snapshot; withheld: string[] }> {
  const sharing = startSharing(work, await readContents(services, work), request);
  const { contents, withheld, guarded } = sharing;
  const listed = new Set(contents.results.flat());
  const values: Snapshot["values"] = [];
  const missing: Snapshot["missing"] = [];
  for (const item of contents.items) {
    const { name, opens } = item;
    const value = work.values.get(name);
    if (value?.hash && opens && !withheld.has(name)) {
      values.push(await shareValue(sharing, value, item, job));
    } else if (opens || (listed.has(name) && !value?.hash)) {
      const reason = value?.hash ? "withheld" : "expired";
      const title = (value && asTold(value, guarded).title) ?? name;
      missing.push({ name, title: withoutSecrets(title), reason });
    }
  }

  const toolbox = services.profiles.everything;
  const known = new ToldTables({ ...job, services, toolbox, values: work.thread.values }, guarded);
  const map = await shareMap(sharing, values, job);
  const snapshot: Snapshot = {
    version: 1,
    title: shareTitle(sharing),
    createdAt: new Date().toISOString(),
    ...(await shareTurns(sharing, known)),
    values,
    missing,
    map,
    nasa: await describeNasa(services, map, job.signal),
    method: shareMethod(sharing),
  };
  return { snapshot, withheld: [...withheld] };
}

/** A thread that starts with a command is called after its arguments, until it is renamed. */
function shareTitle({ work: { thread, answers }, withheld }: Sharing): string {
  const first = answers[0]?.question ?? "";
  const isCut = withheld.size > 0 && withoutArguments(first) !== first;
  // A branch adds a number.
  return isCut && thread.title.startsWith(titleAfter(first)) ? "" : withoutSecrets(thread.title);
}

/** Their tiles stay at NASA. */
async function describeNasa(
  { gibs }: RecipeServices,
  map: MapIntent,
  signal: AbortSignal,
): Promise<Snapshot["nasa"]> {
  const ids = [map.layers, map["compare:layers"]]
    .flat()
    .filter(isRecord)
    .map(({ id }) => String(id));
  const describe = (id: string) =>
    gibs.describe(id, signal).catch((error) => withoutSecrets(messageOf(error)));
  return Object.fromEntries(await Promise.all(ids.map(async (id) => [id, await describe(id)])));
}

/** A step that led to nothing in the share cannot be unticked, and may have a withheld cell typed into it. */
function shareMethod({ work, contents: { items }, withheld, guarded }: Sharing): string {
  const used = new Set<string>();
  for (const item of items.toReversed()) {
    if (used.has(item.name) || (isShown(item) && !withheld.has(item.name)))
      for (const name of [item.name, ...item.inputs]) used.add(name);
  }
  const steps = work.actions.filter(({ inputs, values }) => {
    const made = values.map(({ name }) => name);
    const touched = [...inputs, ...made];
    if (touched.some((name) => guarded.has(name))) return false;
    const about = values.some(({ table }) => table) ? made : touched;
    return withheld.size === 0 || about.length === 0 || about.some((name) => used.has(name));
  });
  const left = work.actions.length - steps.length;
  const remark = `This note leaves out ${count(left, "step")} that may quote withheld data.`;
  if (left === 0) return methodNote(steps, 2);
  return steps.length > 0 ? `${remark}\n\n${methodNote(steps, 2)}` : remark;
}
