import { createHash } from "node:crypto";
import { isRecord } from "../../base/json.ts";
import { typeOf } from "../../duckdb/stored-table.ts";
import { LAYERS } from "../../map/edits.ts";
import type { RecipeServices, Work } from "../../replay/work.ts";
import { readMessages } from "../../runs/store.ts";
import { presentedIn } from "../../transcript/calls.ts";
import { isWorthShowing } from "../../transcript/cards.ts";
import type { Claim } from "../../wire/claims.ts";
import type { MapIntent } from "../../wire/map.ts";
import type { ShareItem } from "../../wire/shares.ts";
import type { Value } from "../../wire/values.ts";

/** What a share of a thread would show. The dialog lists this, and the snapshot holds no more. */
export interface Contents {
  items: ShareItem[];
  /** For each turn, the short names of what it brought or showed. */
  results: string[][];
  /** The tables that a claim reads. It has no entry if that cannot be told. */
  reads: Map<Claim, string[]>;
  map: MapIntent;
  /** Changes whenever a share would show something else. */
  seen: string;
}

export async function readContents(services: RecipeServices, work: Work): Promise<Contents> {
  const { thread, answers, reads } = work;
  const values = [...work.values.values()];
  const [messages, { intent: map }] = await Promise.all([
    readMessages(services.database, thread.id, thread.endedTurns),
    thread.map.read(),
  ]);
  const uploads = values.filter(
    ({ origin, replacedBy }) => origin.type === "upload" && !replacedBy,
  );
  const worthShowing = new Set(
    values.filter((value) => isWorthShowing(value, values)).map(({ name }) => name),
  );
  const results = messages.map((turn, index) => [
    ...new Set([
      ...uploads.filter(({ turn }) => turn === index + 1).map(({ name }) => name),
      ...presentedIn(turn).filter((name) => worthShowing.has(name)),
    ]),
  ]);
  const opened = new Set([...uploads.map(({ name }) => name), ...results.flat()]);
  const { left, right } = map["plumbline:swipe"] ?? {};
  const drawn = new Set([left, right, ...map[LAYERS].flatMap((it) => (it.visible ? it.id : []))]);
  const cited = [...reads.values()].flat();

  async function itemOf(value: Value): Promise<ShareItem> {
    const { name, kind, hash, table, origin } = value;
    const charted = await tableOfChart(work, value);
    const copies = values.filter(
      (other) => other.replaces === name || other.name === value.replaces || other.hash === hash,
    );
    return {
      name,
      title: value.title ?? name,
      kind,
      inputs: origin.inputs,
      follows: [...(hash ? copies : []).map((copy) => copy.name), charted ?? []]
        .flat()
        .filter((other) => other !== name),
      table: charted,
      rows: table?.rows,
      columns: table?.columns.filter((it) => typeOf(it) !== "shape").map((it) => it.name),
      opens: hash !== null && value.role !== "link" && (opened.has(name) || drawn.has(name)),
      onMap: hash !== null && drawn.has(name),
      figures: hash === null ? 0 : cited.filter((other) => other === name).length,
    };
  }

  const items = await Promise.all(values.map(itemOf));
  // A chart carries its table's rows, so that table is listed too.
  const plotted = new Set(items.flatMap(({ opens, table }) => (opens ? table : [])));
  for (const item of items) item.opens ||= plotted.has(item.name);
  const seen = createHash("sha256").update(JSON.stringify([answers.length, items]));
  return { items, results, reads, map, seen: seen.digest("hex") };
}

async function tableOfChart({ thread }: Work, value: Value): Promise<string | undefined> {
  if (value.role !== "chart" || !value.hash) return undefined;
  const spec = await thread.values.read(value);
  return isRecord(spec) && isRecord(spec.data) ? String(spec.data.name) : undefined;
}
