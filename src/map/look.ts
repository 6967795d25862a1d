import type { ThreadLayer } from "../wire/map.ts";
import type { LayerStyle } from "../wire/style.ts";
import type { Value } from "../wire/values.ts";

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
  /** A layer that was made from this one is drawn over it. */
  isBeneath?: boolean;
}

/** Okabe and Ito's hues, which stay apart under each kind of colour blindness. */
const LAYER_COLORS = {
  light: ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"],
  dark: ["#56b4e9", "#e69f00", "#2fc49b", "#e08fbd", "#f0e442"],
};
const AREA_COLORS = { light: "#0d6466", dark: "#6cc9c2" };
const PIN_COLOR = "#d55e00";

/** Okabe and Ito's colours, and Paul Tol's indigo in place of black. */
export const CATEGORY_COLORS = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#f0e442",
  "#332288",
];
export const NO_DATA_COLOR = "#b5b5b5";
/** On a dark ground that grey would be the brightest thing on the map. */
const DARK_NO_DATA_COLOR = "#474d50";
export const HEAT_COLORS = ["#3b0f70", "#8c2981", "#de4968", "#fe9f6d", "#fcfdbf"];

type Size = NonNullable<LayerStyle["size"]>;

export const MIN_RADIUS = 2;

/** Past this many points, names would hide the map. */
const MAX_NAMED_POINTS = 60;

export function roleOf({ role, table }: Pick<Value, "role" | "table">): Look["role"] {
  const shapes = shapesOf(table?.geometryTypes);
  if (shapes.join() === "point") return table?.rows === 1 ? "pin" : "data";
  return role === "area" ? "area" : "data";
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
    rows <= MAX_NAMED_POINTS &&
    columns.some(({ name }) => name === "name");
  return {
    color: style?.color?.type === "single" ? style.color.color : (own[role] ?? PIN_COLOR),
    role,
    shapes,
    rows,
    style: style ? inTheme(style, theme) : named ? { label: { field: "name" } } : {},
  };
}

function inTheme(style: LayerStyle, theme: Theme): LayerStyle {
  const { color } = style;
  const isPale = theme === "dark" && color && "noData" in color && color.noData === NO_DATA_COLOR;
  return isPale ? { ...style, color: { ...color, noData: DARK_NO_DATA_COLOR } } : style;
}

/**
 * A plain layer gives way to one made from it: its names would be written twice, and its tint would
 * blend into a colour that no legend has.
 */
export function beneath(look: Look): Look {
  return { ...look, style: {}, isBeneath: true };
}

/** Whether its areas lie over a picture whose colours are read from a legend. They then give way too. */
export function tintsRaster({ shapes }: Look, below: ThreadLayer[], values: Value[]): boolean {
  const hasLegend = ({ id }: ThreadLayer) =>
    values.some(({ name, image }) => name === id && image?.legend);
  return shapes.includes("polygon") && below.some((layer) => layer.visible && hasLegend(layer));
}

function shapesOf(geometryTypes: string[] = []): Shape[] {
  const types = geometryTypes.join().toLowerCase();
  const all: Shape[] = ["polygon", "line", "point"];
  const named = all.filter((shape) => types.includes(shape));
  return named.length === 0 || types.includes("collection") ? all : named;
}

/** The largest amount, of either sign. */
export const reachOf = ({ min, max }: Size) => Math.max(-min, max) || 1;

/** The radius in pixels of a sized point. Its area is in proportion to its value, if that can be seen. */
export function radiusFor(size: Size, rows: number, value: number): number {
  const largest = rows > 1000 ? 10 : rows > 100 ? 16 : 22;
  return Math.max(largest * Math.sqrt(Math.abs(value) / reachOf(size)), MIN_RADIUS);
}

/** Breaks are printed in full and the two ends are rounded outwards, so no value is misplaced. */
export function edgeLabels(edges: number[]): string[] {
  const inner = edges.slice(1, -1);
  const span = Math.max(...edges) - Math.min(...edges);
  return edges.map((edge, index) => {
    const isExact = span === 0 || inner.includes(edge);
    const size = Math.floor(Math.log10(Math.min(Math.abs(edge), span) || 1));
    const places = Math.min(Math.max(2 - size, 0), 20);
    return edge.toLocaleString("en-US", {
      ...(isExact ? { maximumSignificantDigits: 17 } : { maximumFractionDigits: places }),
      roundingMode: index === 0 ? "floor" : "ceil",
    });
  });
}

/** A value on a break belongs to the class above it. `open` end classes have no outer limit. */
export function rangeLabels(breaks: number[], open: boolean): string[] {
  const edges = edgeLabels(breaks);
  const last = edges.length - 2;
  return edges.slice(1).map((high, index) => {
    const low = edges[index];
    if (open && index === 0) return `Under ${high}`;
    if (open && index === last) return `${low} or more`;
    return low === high ? high : `${low} to ${index === last ? "" : "< "}${high}`;
  });
}

/** With the fewest digits that keep different numbers different. Whole parts are never rounded. */
export function formatApart(values: number[]): string[] {
  const format = (digits: number) =>
    values.map((value) =>
      value.toLocaleString(
        "en-US",
        Math.abs(value) >= 10 ** (digits - 1)
          ? { maximumFractionDigits: 0 }
          : { maximumSignificantDigits: digits },
      ),
    );
  const distinct = new Set(values).size;
  let digits = 3;
  while (digits < 17 && new Set(format(digits)).size < distinct) digits += 1;
  return format(digits);
}

/** Colours that a legend decodes are solid: a blend with what lies beneath would not be in it. */
const isClassed = ({ color }: LayerStyle) => color !== undefined && "field" in color;

/** How solid a polygon's inside is, on the map and in its legend. */
export function fillOpacityOf({ role, style, isBeneath }: Look): number {
  if (isClassed(style)) return 1;
  if (isBeneath) return 0;
  return role === "area" ? 0.05 : 0.3;
}

/** The same for a point. Large or crowded ones let each other show through. */
export function pointOpacityOf({ style, rows }: Look): number {
  return !isClassed(style) && (style.size || rows > 500) ? 0.8 : 1;
}

/** The columns that drawing a style needs. */
export function fieldsOf({ color, size, label }: LayerStyle): string[] {
  const coloredBy = color?.type === "heat" ? color.weight : color;
  const fields = [coloredBy, size, label].flatMap((by) => (by && "field" in by ? by.field : []));
  return [...new Set(fields)];
}
