import { feature } from "topojson-client";
import { isRecord } from "../../base/json.ts";
import { featuresOf } from "../../geometry/geojson.ts";
import { coordinatePairs } from "../location/pairs.ts";
import { MAX_PARTS, quoted, someNames } from "../reading/table.ts";

type Document = Record<string, unknown>;

/** A table that was found inside one JSON object. */
export interface Contents {
  items: unknown[];
  part?: string;
  note?: string;
}

const isList = (list: unknown, test: (item: unknown) => boolean): list is unknown[] =>
  Array.isArray(list) && list.length > 0 && list.every(test);
const isCell = (item: unknown) => typeof item !== "object" || item === null;

function topology(document: Document): Contents[] | undefined {
  if (document.type !== "Topology" || !isRecord(document.objects)) return undefined;
  const whole = document as unknown as Parameters<typeof feature>[0];
  const objects = Object.entries(whole.objects);
  if (objects.length > MAX_PARTS) throw new Error(`It has more than ${MAX_PARTS} layers.`);
  return objects.map(([part, object]) => ({ part, items: featuresOf(feature(whole, object)) }));
}

/** `{columns: [names], data: [rows]}`, as pandas and Datasette write it. */
function split({ columns, fields, header, data, rows, values }: Document): Contents[] | undefined {
  const [heads, lines] = [columns ?? fields ?? header, data ?? rows ?? values];
  if (!Array.isArray(heads) || !isList(lines, Array.isArray)) return undefined;
  const names = heads.map((head) => String(isRecord(head) ? (head.name ?? head.id) : head));
  const items = (lines as unknown[][]).map((line) =>
    Object.fromEntries(line.map((cell, at) => [names[at] ?? `column_${at + 1}`, cell])),
  );
  return [{ items }];
}

/** The one list of records, or of lists, among other keys. */
function envelope(document: Document): Contents[] | undefined {
  const isRow = (item: unknown) =>
    Array.isArray(item) && item.some((cell) => typeof cell === "string");
  const lists = Object.entries(document).filter(
    ([, list]) => isList(list, isRecord) || isList(list, isRow),
  );
  const main =
    lists.length > 1
      ? lists.filter(([key]) => /^(data|rows|records|results|items)$/.test(key))
      : lists;
  const [[key, items] = []] = main;
  if (!key || main.length > 1 || !Array.isArray(items)) return undefined;
  const others = Object.keys(document).filter((other) => other !== key);
  const note = `Read the list under ${quoted(key)}${others.length ? `, and left out ${someNames(others)}` : ""}.`;
  return [{ items, note }];
}

/** Lists of one length, or objects with the same keys: one for each column, or one for each row. */
function parallel(document: Document): Contents[] | undefined {
  const entries = Object.entries(document).map(([name, inner]) => ({
    name,
    cells: typeof inner === "object" && inner !== null ? (inner as Document) : {},
  }));
  const keys = Object.keys(entries[0]?.cells ?? {});
  const isParallel = entries.every(
    ({ cells }) =>
      Object.keys(cells).length === keys.length &&
      keys.every((key) => key in cells && isCell(cells[key])),
  );
  if (entries.length < 2 || keys.length === 0 || !isParallel) return undefined;

  const areNumbers = (names: string[]) => names.every((name, at) => name === String(at));
  const areAlike = (cells: unknown[]) =>
    new Set(cells.filter((cell) => cell !== null).map((cell) => typeof cell)).size < 2;
  const names = entries.map(({ name }) => name);
  // The cells of a column are of one type, and those of a row seldom are.
  const byColumn =
    keys.every((key) => /^\d+$/.test(key)) ||
    (!areNumbers(names) &&
      entries.every(({ cells }) => areAlike(Object.values(cells))) &&
      coordinatePairs(keys).length === 0);
  const indexed = (index: string, all: string[]) => (areNumbers(all) ? {} : { index });
  const items = byColumn
    ? keys.map((key) => ({
        ...indexed(key, keys),
        ...Object.fromEntries(entries.map(({ name, cells }) => [name, cells[key]])),
      }))
    : entries.map(({ name, cells }) => ({ ...indexed(name, names), ...cells }));
  return [
    {
      items,
      note: `Read each key, such as ${quoted(names[0] ?? "")}, as a ${byColumn ? "column" : "row"}.`,
    },
  ];
}

/** The tables in a file that is one object. Failing all else, it is one record. */
export function contentsOf(document: Document): Contents[] {
  const found = topology(document) ?? split(document) ?? envelope(document) ?? parallel(document);
  return found ?? [{ items: [document] }];
}
