import { z } from "zod";
import { isRecord } from "../../../../base/json.ts";
import { coordinatePairs } from "../../../../formats/location/pairs.ts";
import type { Bbox } from "../../../../wire/values.ts";
import type { Field, Row } from "../../service.ts";

export const columnsSchema = z.array(z.object({ fieldName: z.string(), dataTypeName: z.string() }));

const SHAPE = /^((multi)?(point|line|polygon)|location)$/;
const TYPES: [RegExp, Field["type"]][] = [
  [/^(number|money|double|percent)$/, "number"],
  [/^(calendar_date|(floating|fixed)_timestamp)$/, "date"],
  [/^(text|url|html)$/, "text"],
  [/^checkbox$/, "boolean"],
];

/** A data set's columns. Its own are left out: the portal adds some, whose names start with a colon. */
export function columnsOf(described: z.output<typeof columnsSchema>) {
  const own = described.filter(({ fieldName }) => !fieldName.startsWith(":"));
  const shape = own.find(({ dataTypeName }) => SHAPE.test(dataTypeName));
  const fields = own
    .filter((column) => column !== shape)
    .map(
      ({ fieldName, dataTypeName }): Field => ({
        name: fieldName,
        type: TYPES.find(([pattern]) => pattern.test(dataTypeName))?.[1],
      }),
    );

  return {
    fields,
    hasShapes: shape !== undefined,

    /** A record leaves out its nulls, and writes its numbers as text. */
    rowOf(record: Record<string, unknown>): Row {
      const cells = fields.map(({ name, type }) => [name, cellOf(record[name], type)]);
      return {
        properties: Object.fromEntries(cells),
        shape: shape && shapeOf(record[shape.fieldName]),
      };
    },

    /** SoQL for the rows that may lie in a box. */
    within([west, south, east, north]: Bbox): string | undefined {
      if (shape && /^(point|location)$/.test(shape.dataTypeName))
        return `within_box(${shape.fieldName}, ${north}, ${west}, ${south}, ${east})`;
      const ring = `${west} ${south}, ${east} ${south}, ${east} ${north}, ${west} ${north}, ${west} ${south}`;
      if (shape) return `intersects(${shape.fieldName}, 'POLYGON ((${ring}))')`;
      const names = fields.map(({ name }) => name);
      const [pair, other] = coordinatePairs(names, true);
      const isNumber = (name: string) => fields[names.indexOf(name)]?.type === "number";
      if (!pair || other || !Object.values(pair).every(isNumber)) return undefined;
      const { longitude: x, latitude: y } = pair;
      return `${x} >= ${west} AND ${x} <= ${east} AND ${y} >= ${south} AND ${y} <= ${north}`;
    },
  };
}

function cellOf(cell: unknown, type: Field["type"]): unknown {
  if (type === "text" && isRecord(cell)) return cell.url ?? null;
  // An id of 16 digits or more would lose its last ones.
  return type === "number" && typeof cell === "string" && !/^-?\d{16,}$/.test(cell)
    ? Number(cell)
    : (cell ?? null);
}

function shapeOf(cell: unknown): object | null {
  if (!isRecord(cell)) return null;
  if (cell.type) return cell;
  return cell.longitude && cell.latitude
    ? { type: "Point", coordinates: [Number(cell.longitude), Number(cell.latitude)] }
    : null;
}
