import { layOutRamp } from "../../../src/map/image-legend.ts";
import {
  fillOpacityOf,
  formatApart,
  HEAT_COLORS,
  type Look,
  NO_DATA_COLOR,
  pointOpacityOf,
  radiusFor,
  rangeLabels,
  reachOf,
  type Shape,
} from "../../../src/map/look.ts";
import type { ImageLegend } from "../../../src/wire/images.ts";

export interface Swatch {
  shape: Shape;
  color: string;
  fillOpacity: number;
  /** Its layer's, if that is faded. */
  opacity?: number;
  dashed?: boolean;
  /** In pixels, for a sized point. */
  radius?: number;
}

/** A colour, and its place along a ramp from 0 to 1. A ramp's labels are evenly spaced. */
interface Stop {
  at: number;
  color: string;
}

/** One part of a legend. The card and the saved picture both draw from this. */
export type Legend = {
  title: string;
  /** Its layer's, if that is faded. */
  opacity?: number;
} & (
  | { type: "classes"; items: (Swatch & { label: string })[] }
  | { type: "sizes"; items: (Swatch & { label: string })[] }
  | { type: "ramp"; stops: Stop[]; labels: string[] }
);

/** The one symbol that stands for a layer. */
export function swatchOf(look: Look): Swatch {
  const shape = look.shapes[0] ?? "point";
  const fillOpacity = { polygon: fillOpacityOf(look), point: pointOpacityOf(look), line: 1 }[shape];
  return { shape, color: look.color, fillOpacity, dashed: look.role === "area" };
}

/** Empty for a layer of one colour and size, which its swatch explains. */
export function legendsOf(look: Look): Legend[] {
  return [...colorLegend(look), ...sizeLegend(look)];
}

export function imageLegend(legend: ImageLegend): Legend {
  const { title } = legend;
  if ("stops" in legend) return { type: "ramp", title, ...layOutRamp(legend) };
  const items = legend.classes.map((item) => ({
    ...item,
    shape: "polygon" as const,
    fillOpacity: 1,
  }));
  return { type: "classes", title, items };
}

export function evenStops(colors: string[]): Stop[] {
  return colors.map((color, index) => ({ at: index / Math.max(colors.length - 1, 1), color }));
}

function colorLegend(look: Look): Legend[] {
  const { color: by } = look.style;
  if (!by || by.type === "single") return [];
  if (by.type === "heat") {
    const title = by.weight ? `Density, weighted by ${by.weight.field}` : "Density";
    return [{ type: "ramp", title, stops: evenStops(HEAT_COLORS), labels: ["Sparse", "Dense"] }];
  }
  const classes =
    by.type === "category"
      ? [
          ...by.classes.map(({ value, color, label = value }) => ({
            color,
            label: label || "(blank)",
          })),
          ...(by.other ? [{ color: by.other, label: "Other" }] : []),
        ]
      : rangeLabels(by.breaks, by.method === "given").map((label, index) => ({
          color: by.colors[index] ?? NO_DATA_COLOR,
          label,
        }));
  const missing = by.noData ? [{ color: by.noData, label: "No data" }] : [];
  const items = [...classes, ...missing].map((item) => ({ ...swatchOf(look), ...item }));
  return [{ type: "classes", title: by.field, items }];
}

function sizeLegend(look: Look): Legend[] {
  const { size, color } = look.style;
  if (!size || color?.type === "heat" || !look.shapes.includes("point")) return [];
  // Round amounts, each a fraction of the last, down to the least that there is.
  const least = Math.max(size.min, -size.max, 0);
  const round = (value: number) => Number(value.toPrecision(2));
  const steps = [16, 4].map((part) => Number((reachOf(size) / part).toPrecision(1)));
  const values = [
    ...new Set([...steps.map((step) => Math.max(step, round(least))), round(reachOf(size))]),
  ];
  const labels = formatApart(values).map((label) => (size.min < 0 ? `±${label}` : label));
  const items = values.map((value, index) => ({
    shape: "point" as const,
    color: color && color.type !== "single" ? NO_DATA_COLOR : look.color,
    fillOpacity: pointOpacityOf(look),
    radius: radiusFor(size, look.rows, value),
    label: labels[index] ?? "",
  }));
  return [{ type: "sizes", title: size.field, items }];
}
