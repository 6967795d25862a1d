import type { Geometry } from "geojson";
import { html } from "hono/html";
import { count, cut } from "../base/text.ts";
import type { Job } from "../duckdb/parquet.ts";
import { readParquet } from "../duckdb/sql.ts";
import { drawnCell, type StoredTable } from "../duckdb/stored-table.ts";
import { belongsTo, classesOf } from "../formats/writing/layer-look.ts";
import { layOutRamp } from "../map/image-legend.ts";
import {
  fillOpacityOf,
  formatApart,
  type Look,
  MIN_RADIUS,
  NO_DATA_COLOR,
  radiusFor,
} from "../map/look.ts";
import type { ImageFacts } from "../wire/images.ts";
import { type Frame, type Pixel, pathOf, pathsIn } from "./map-frame.ts";

export type Markup = ReturnType<typeof html>;

/** More would make a report slow to open. */
const MAX_DRAWN = 20_000;

export interface Drawn {
  geometry: Geometry | null;
  color: unknown;
  size: unknown;
  label: unknown;
}

export interface Label {
  text: string;
  at: Pixel;
  radius: number;
}

/** A layer's rows, or an even sample of a large one. */
export async function* drawnRows(
  table: StoredTable,
  look: Look,
  { engine, signal }: Job,
): AsyncGenerator<Drawn> {
  const cell = (field: string | undefined) => {
    const column = table.columns.find(({ name }) => name === field);
    return column ? drawnCell(column) : "NULL";
  };
  const { size, label } = look.style;
  const sample =
    table.rows > MAX_DRAWN ? `USING SAMPLE reservoir(${MAX_DRAWN} ROWS) REPEATABLE (1)` : "";
  const select = `SELECT {geometry: geometry, color: ${cell(classesOf(look)?.field)}, size: ${cell(size?.field)},
    label: ${cell(label?.field)}} AS drawn FROM ${readParquet(table.file)} ${sample}`;
  for await (const rows of engine.batches(select, { signal })) {
    for (const { drawn } of rows) yield drawn as unknown as Drawn;
  }
}

export async function drawLayer(
  rows: AsyncIterable<Drawn>,
  look: Look,
  frame: Frame,
): Promise<{ shapes: Markup[]; labels: Label[] }> {
  const classes = classesOf(look)?.classes;
  const shapes: Markup[] = [];
  const labels: Label[] = [];
  for await (const row of rows) {
    const color = classes
      ? (classes.find((own) => belongsTo(own, row.color))?.color ?? NO_DATA_COLOR)
      : look.color;
    const area = pathOf(pathsIn(row.geometry, "Polygon"), frame, "Z");
    const line = pathOf(pathsIn(row.geometry, "LineString"), frame);
    if (area)
      shapes.push(
        html`<path d="${area}" class="${polygonClass(look)}" color="${color}" fill-opacity="${fillOpacityOf(look)}"/>`,
      );
    if (line) shapes.push(html`<path d="${line}" class="line" color="${color}"/>`);
    const radius = radiusOf(look, row.size);
    for (const point of pathsIn(row.geometry, "Point").flat()) {
      const [x, y] = frame.project(point);
      shapes.push(
        html`<circle cx="${x.toFixed(1)}" cy="${y.toFixed(1)}" r="${radius.toFixed(1)}" color="${color}"/>`,
      );
      if (row.label !== null) labels.push({ text: cut(String(row.label), 36), at: [x, y], radius });
    }
  }
  return { shapes, labels };
}

function polygonClass(look: Look): string {
  if (classesOf(look)) return "classed";
  return look.role === "area" ? "area" : "polygon";
}

function radiusOf({ style: { size }, role, rows }: Look, cell: unknown): number {
  if (size) return typeof cell === "number" ? radiusFor(size, rows, cell) : MIN_RADIUS;
  if (role === "pin") return 8;
  return rows > 5000 ? 1.8 : rows > 500 ? 3 : 5.5;
}

export function legendOf(title: string, look: Look): Markup {
  const swatch = (color: string) => {
    const shape = {
      point: html`<circle cx="9" cy="7" r="5.5" color="${color}"/>`,
      line: html`<path d="M1,7H17" class="line" color="${color}"/>`,
      polygon: html`<path d="M1,1H17V13H1Z" class="${polygonClass(look)}" color="${color}" fill-opacity="${fillOpacityOf(look)}"/>`,
    }[look.shapes[0] ?? "point"];
    return html`<svg width="18" height="14" aria-hidden="true">${shape}</svg>`;
  };
  const { field, classes = [] } = classesOf(look) ?? {};
  const { size } = look.style;
  const remarks = [
    field && `by ${field}`,
    size && `sized by ${size.field}, from ${formatApart([size.min, size.max]).join(" to ")}`,
    look.rows > MAX_DRAWN &&
      `a sample of ${MAX_DRAWN.toLocaleString("en-US")} of its ${count(look.rows, "row")}`,
  ];
  return html`<li><span>${!field && swatch(look.color)}<b>${title}</b> ${remarks.filter(Boolean).join("; ")}</span>
    ${classes.map(({ label, color }) => html`<span>${swatch(color)}${label}</span>`)}</li>`;
}

export function imageLegendOf(title: string, { date, legend }: ImageFacts): Markup {
  const swatch = (color: string, width = 16) =>
    html`<svg width="${width}" height="14" aria-hidden="true"><rect y="1" width="${width}" height="12" fill="${color}"/></svg>`;
  const ramp = legend && "stops" in legend && layOutRamp(legend);
  const classes = legend && "classes" in legend ? legend.classes : [];
  return html`<li><span><b>${title}</b> ${[date, legend?.title].filter(Boolean).join("; ")}</span>
    ${ramp && html`<span>${ramp.labels[0]} <span>${ramp.stops.map(({ color }) => swatch(color, 12))}</span> ${ramp.labels.at(-1)}</span>`}
    ${classes.map(({ label, color }) => html`<span>${swatch(color)}${label}</span>`)}</li>`;
}
