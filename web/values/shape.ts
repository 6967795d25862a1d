import {
  Braces,
  ChartColumn,
  Gauge,
  Globe,
  Image,
  type LucideIcon,
  MapPin,
  Pentagon,
  Spline,
  Table2,
} from "lucide-react";
import { count } from "../../src/base/text.ts";
import { isWorthShowing } from "../../src/transcript/cards.ts";
import type { Source, TableFacts, Value } from "../../src/wire/values.ts";

/** How the page shows a value, which is finer than how the server keeps it. */
export type Shape =
  | "points"
  | "lines"
  | "areas"
  | "table"
  | "image"
  | "chart"
  | "figure"
  | "card"
  | "link"
  | "document";

const SHAPE_OF_FIELD: Record<string, Shape> = {
  spec: "chart",
  figure: "figure",
  card: "card",
};

export const SHAPE_ICONS: Record<Shape, LucideIcon> = {
  points: MapPin,
  lines: Spline,
  areas: Pentagon,
  table: Table2,
  image: Image,
  chart: ChartColumn,
  figure: ChartColumn,
  card: Gauge,
  link: Globe,
  document: Braces,
};

export function shapeOf({ kind, role, key, table }: Value): Shape {
  if (role === "link") return "link";
  if (kind === "json") return SHAPE_OF_FIELD[key.split("/").at(-1) ?? ""] ?? "document";
  if (kind !== "layer") return kind;
  const types = table?.geometryTypes?.join() ?? "";
  if (/polygon/i.test(types)) return "areas";
  return /line/i.test(types) ? "lines" : "points";
}

export function isMappable({ table, image }: Value): boolean {
  return Boolean(table?.bbox ?? image?.corners);
}

const NOUNS: Partial<Record<Shape, string>> = { points: "point", lines: "line", areas: "area" };
const KINDS: Partial<Record<Shape, string>> = { chart: "Chart", figure: "Chart", card: "Figures" };

function isMixed({ geometryTypes = [] }: TableFacts): boolean {
  const kinds = geometryTypes.map((type) => /Point|Line|Polygon/.exec(type)?.[0]);
  return kinds.some((kind) => !kind || kind !== kinds[0]);
}

/** "198 points, and 2 rows with no place". */
export function countOf(table: TableFacts, noun: string): string {
  const { rows, unplaced = 0 } = table;
  const rest = unplaced > 0 ? `, and ${count(unplaced, "row")} with no place` : "";
  return count(rows - unplaced, isMixed(table) ? "shape" : noun) + rest;
}

/** "14 points", "3,142 rows", "Chart". */
export function sizeOf(value: Value): string {
  const shape = shapeOf(value);
  if (value.table) return countOf(value.table, NOUNS[shape] ?? "row");
  if (value.image) return value.image.date ?? `${value.image.width} × ${value.image.height} px`;
  return KINDS[shape] ?? "Data";
}

export function nameSource({ name, release }: Source): string {
  return release && !name.includes(release) ? `${name} ${release}` : name;
}

/** A result that the map cannot show is opened under it, so that none goes unseen. */
export function resultToOpen(made: Value[]): Value | undefined {
  const chart = made.findLast((value) => ["chart", "figure"].includes(shapeOf(value)));
  const last = made.at(-1);
  return chart ?? (last?.kind === "table" && isWorthShowing(last, made) ? last : undefined);
}
