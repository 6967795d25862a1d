import type { LayerSpecification, SourceSpecification } from "maplibre-gl";
import type { LayerStyle } from "../../../src/wire/style.ts";
import type { Value } from "../../../src/wire/values.ts";

export type Theme = "light" | "dark";

export type Shape = "point" | "line" | "polygon";

/** How a layer looks where its style says nothing. */
export interface Look {
  color: string;
  /** A `pin` is the one place asked about; an `area` only bounds a search. */
  role: "data" | "pin" | "area";
  shapes: Shape[];
  rows: number;
  style: LayerStyle;
}

/** Some sources, and the layers that draw them, lowest first. */
export interface Fragment {
  sources: Record<string, SourceSpecification>;
  layers: LayerSpecification[];
}

/** Okabe and Ito's hues, which stay apart under each kind of colour blindness. */
const LAYER_COLORS = {
  light: ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"],
  dark: ["#56b4e9", "#e69f00", "#2fc49b", "#e08fbd", "#f0e442"],
};
const AREA_COLORS = { light: "#0d6466", dark: "#6cc9c2" };
const PIN_COLOR = "#d55e00";

export const INK = { light: "#22303a", dark: "#e8edf0" };
export const PAPER = { light: "#ffffff", dark: "#12181d" };
export const NO_DATA_COLOR = "#b5b5b5";
export const SELECTED_COLOR = "#ffd21f";
export const HEAT_COLORS = ["#3b0f70", "#8c2981", "#de4968", "#fe9f6d", "#fcfdbf"];

/** Past this many points, names would hide the map. */
const MOST_NAMED_POINTS = 60;

export function roleOf({ key, table }: Pick<Value, "key" | "table">): Look["role"] {
  const shapes = shapesOf(table?.geometryTypes);
  if (shapes.join() === "point") return table?.rows === 1 ? "pin" : "data";
  return /\/(search_area|place|drawing)$/.test(key) ? "area" : "data";
}

/** `place` is the layer's rank among those that take a colour of their own. */
export function lookOf(
  value: Pick<Value, "key" | "table">,
  style: LayerStyle | undefined,
  theme: Theme,
  place = 0,
): Look {
  const { rows = 0, columns = [], geometryTypes } = value.table ?? {};
  const shapes = shapesOf(geometryTypes);
  const role = style?.color && style.color.type !== "single" ? "data" : roleOf(value);
  const colors = LAYER_COLORS[theme];
  const own = { pin: PIN_COLOR, area: AREA_COLORS[theme], data: colors[place % colors.length] };
  const named =
    shapes.join() === "point" &&
    rows <= MOST_NAMED_POINTS &&
    columns.some(({ name }) => name === "name");
  return {
    color: style?.color?.type === "single" ? style.color.color : (own[role] ?? PIN_COLOR),
    role,
    shapes,
    rows,
    style: style ?? (named ? { label: { field: "name" } } : {}),
  };
}

/** The columns that drawing a style needs. */
export function fieldsOf({ color, size, label }: LayerStyle): string[] {
  const coloredBy = color?.type === "heat" ? color.weight : color;
  const fields = [coloredBy, size, label].flatMap((by) => (by && "field" in by ? by.field : []));
  return [...new Set(fields)];
}

function shapesOf(geometryTypes: string[] = []): Shape[] {
  const types = geometryTypes.join().toLowerCase();
  const all: Shape[] = ["polygon", "line", "point"];
  const named = all.filter((shape) => types.includes(shape));
  return named.length === 0 || types.includes("collection") ? all : named;
}
