import { readFile } from "node:fs/promises";
import { withoutSecrets } from "../../base/addresses.ts";
import { mapStrings } from "../../base/json.ts";
import { featureCollection } from "../../duckdb/features.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../duckdb/sql.ts";
import { type StoredTable, storedTable, typeOf } from "../../duckdb/stored-table.ts";
import { LAYERS } from "../../map/edits.ts";
import { fieldsOf, lookOf } from "../../map/look.ts";
import { bindChart } from "../../toolsets/analyst/display/chart-rows.ts";
import { MAX_SHARED_ROWS, type SharedValue, type ShareItem } from "../../wire/shares.ts";
import type { Value } from "../../wire/values.ts";
import { asTold } from "./guard.ts";
import type { Sharing } from "./sharing.ts";

/** A value's content, and the facts that drawing it needs. */
export async function shareValue(
  sharing: Sharing,
  value: Value,
  { onMap, title }: ShareItem,
  job: Job,
): Promise<SharedValue> {
  const { values } = sharing.work.thread;
  const spend = <Part>(part: Part) => sharing.spend(part, title);
  const facts = factsOf(asTold(value, sharing.guarded), layersBehind(sharing, value));
  if (value.image) {
    const base64 = spend(await readFile(await values.file(value), "base64"));
    const url = `data:${value.image.mediaType};base64,${base64}`;
    return { value: facts, content: { type: "image", url } };
  }
  if (value.role === "chart") {
    const { spec } = spend(await bindChart(job.engine, values, value, job.signal));
    const title = sharing.guarded.has(value.name) ? undefined : spec.title;
    return { value: facts, content: { type: "chart", spec: { ...spec, title } } };
  }
  if (!value.table) {
    const document = mapStrings(spend(await values.read(value)), withoutSecrets);
    return { value: facts, content: { type: "document", document } };
  }

  const table = await storedTable(values, value);
  const rows = [];
  for await (const batch of job.engine.batches(firstRows(table), job)) rows.push(...spend(batch));
  const shared: SharedValue = { value: facts, content: { type: "table", rows } };
  if (!onMap || value.kind !== "layer") return shared;

  const style = sharing.contents.map[LAYERS].find(({ id }) => id === value.name)?.style;
  const drawn = fieldsOf(lookOf(value, style, "light").style);
  const fields = table.columns.filter(({ name }) => drawn.includes(name));
  let text = "";
  for await (const piece of await featureCollection(job.engine, table, fields, job.signal))
    text += spend(piece);
  return { ...shared, features: JSON.parse(text) };
}

function firstRows({ file, columns }: StoredTable): string {
  const plain = columns.filter((column) => typeOf(column) !== "shape");
  const list = plain.map(({ name }) => identifier(name)).join() || "NULL AS shape";
  return `SELECT ${list} FROM ${readParquet(file)} LIMIT ${MAX_SHARED_ROWS}`;
}

/** The layers on the shared map that a value was made from, which give way to it there. */
function layersBehind({ contents: { items }, withheld }: Sharing, value: Value): string[] {
  const behind = new Set(value.origin.inputs);
  for (const { name, inputs } of items.toReversed()) {
    if (behind.has(name)) for (const input of inputs) behind.add(input);
  }
  return items
    .filter(({ name, onMap }) => onMap && behind.has(name) && !withheld.has(name))
    .map(({ name }) => name);
}

/** Field by field, so that nothing which a value gains later is published unawares. */
function factsOf(value: Value, inputs: string[]): Value {
  const { key, name, kind, role, tool, seq, turn, bytes, title, table, image } = value;
  const { sources, doubts } = value.origin;
  const safe = mapStrings({ title, notes: value.notes, sources, doubts }, withoutSecrets);
  return {
    ...{ key, name, kind, role, tool, seq, turn, bytes, table },
    hash: "",
    originalHash: null,
    title: safe.title,
    notes: safe.notes,
    image: image && { ...image, details: {} },
    origin: {
      type: "client",
      arguments: {},
      inputs,
      sources: safe.sources,
      doubts: safe.doubts,
    },
  };
}
