import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { FeatureCollection } from "geojson";
import { html } from "hono/html";
import type { Job } from "../duckdb/parquet.ts";
import { storedTable } from "../duckdb/stored-table.ts";
import { lookIn } from "../formats/writing/layer-look.ts";
import { frameOf } from "../geometry/boxes.ts";
import { partsOf, pathsOf } from "../geometry/shapes.ts";
import { extentOf } from "../map/extent.ts";
import type { Work } from "../replay/work.ts";
import type { Gazetteer } from "../sources/gazetteer/index.ts";
import type { MapIntent } from "../wire/map.ts";
import type { Bbox, Value } from "../wire/values.ts";
import { type Frame, frameAround, pathOf, pathsIn, scaleBar, WIDTH } from "./map-frame.ts";
import {
  type Drawn,
  drawLayer,
  drawnRows,
  imageLegendOf,
  type Label,
  legendOf,
  type Markup,
} from "./map-layer.ts";
import { sourcesOf } from "./method.ts";

/** Closer in, the built-in outlines would be visibly out of place. */
const OUTLINES_FROM_METERS_PER_PIXEL = 400;
const LETTER = { width: 6.4, height: 13 };

/** The map as each turn left it, where that differs from the one before. The last is the present one. */
export async function drawMaps(work: Work, gazetteer: Gazetteer, job: Job) {
  const maps: { turn: number; markup: Markup }[] = [];
  let before = "";
  for (let turn = 1; turn <= work.thread.endedTurns + 1; turn++) {
    const { intent } = await work.thread.map.read(turn);
    const drawn = JSON.stringify(intent["plumbline:layers"].filter(({ visible }) => visible));
    const markup = drawn === before ? undefined : await drawMap(work, intent, gazetteer, job);
    if (markup) maps.push({ turn, markup });
    before = drawn;
  }
  return maps;
}

/** The layers and images that a map shows, as SVG with a legend. Undefined if there are none. */
async function drawMap(
  { thread, values }: Work,
  intent: MapIntent,
  gazetteer: Gazetteer,
  job: Job,
): Promise<Markup | undefined> {
  const shown = intent["plumbline:layers"].flatMap(({ id, visible, title }) => {
    const value = values.get(id);
    const extent = value?.hash && visible && extentOf(value);
    if (!value || !extent) return [];
    return [
      {
        value,
        extent,
        title: title ?? value.title ?? id,
        look: lookIn(intent, [...values.values()], value),
      },
    ];
  });
  const rowsOf = async ({ value, look }: (typeof shown)[number]) =>
    drawnRows(await storedTable(thread.values, value), look, job);

  const extents: Bbox[] = [];
  for (const layer of shown) {
    const [west, , east] = layer.extent;
    extents.push(
      layer.value.table && east - west > 180
        ? await narrowest(layer.extent, await rowsOf(layer))
        : layer.extent,
    );
  }
  const extent = frameOf(extents);
  if (!extent) return undefined;
  const frame = frameAround(extent);
  const hasOutlines = frame.metersPerPixel > OUTLINES_FROM_METERS_PER_PIXEL;
  const drawn: Markup[] = [
    hasOutlines ? await outlines(gazetteer, frame) : graticule(extent, frame),
  ];
  const labels: Label[][] = [];
  for (const layer of shown) {
    if (layer.value.image) {
      drawn.push(
        placeImage(layer.value, await dataUrl(thread.values.file(layer.value), layer.value), frame),
      );
      continue;
    }
    const { shapes, labels: own } = await drawLayer(await rowsOf(layer), layer.look, frame);
    drawn.push(html`<g>${shapes}</g>`);
    labels[layer.look.role === "pin" ? "unshift" : "push"](own);
  }

  const bar = scaleBar(frame);
  const credits = sourcesOf(shown.map(({ value }) => value)).map(
    ({ credit, name }) => credit ?? name,
  );
  const legends = shown
    .toReversed()
    .map(({ value, title, look }) =>
      value.image ? imageLegendOf(title, value.image) : legendOf(title, look),
    );
  return html`<figure class="map">
    <svg viewBox="0 0 ${WIDTH} ${frame.height}" role="img" aria-label="Map of ${shown.map(({ title }) => title).join(", ")}">
      ${drawn}${placeLabels(labels.flat(), frame)}
      <g transform="translate(${WIDTH - 20 - bar.pixels} ${frame.height - 18})">
        <path class="scale" d="M0,-5V0H${bar.pixels}V-5"/><text x="${bar.pixels / 2}" y="-6" text-anchor="middle">${bar.label}</text>
      </g>
    </svg>
    <figcaption><ul>${legends}</ul>
      <p>Web Mercator, north up; the scale holds across the middle.
      ${credits.length > 0 && `Data: ${[...new Set(credits)].join("; ").replace(/\.$/, "")}.`} ${hasOutlines && "Outlines: Natural Earth."}</p>
    </figcaption>
  </figure>`;
}

export async function dataUrl(file: Promise<string>, { image }: Value): Promise<string> {
  return `data:${image?.mediaType};base64,${await readFile(await file, "base64")}`;
}

/** Alaska's islands make a box round the whole world, unless it is cut at Greenwich instead. */
async function narrowest(extent: Bbox, rows: AsyncIterable<Drawn>): Promise<Bbox> {
  let [west, east] = [Infinity, -Infinity];
  for await (const { geometry } of rows) {
    for (const [longitude] of partsOf(geometry).flatMap(pathsOf).flat()) {
      const shifted = longitude < 0 ? longitude + 360 : longitude;
      [west, east] = [Math.min(west, shifted), Math.max(east, shifted)];
    }
  }
  return east - west < Math.min(270, extent[2] - extent[0])
    ? [west, extent[1], east, extent[3]]
    : extent;
}

async function outlines(gazetteer: Gazetteer, frame: Frame): Promise<Markup> {
  const zipped = await readFile(await gazetteer.outlines("countries"));
  const { features }: FeatureCollection = JSON.parse(String(await promisify(gunzip)(zipped)));
  const land = features.map(({ geometry }) => pathOf(pathsIn(geometry, "Polygon"), frame, "Z"));
  return html`<rect class="sea" width="100%" height="100%"/><path class="land" d="${land.join("")}"/>`;
}

/** With no streets to draw, lines of longitude and latitude say where this is. */
function graticule([west, south, east, north]: Bbox, frame: Frame): Markup {
  const rough = (frame.metersPerPixel * 140) / 111_000;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const around = (middle: number) =>
    Array.from({ length: 31 }, (_, index) => (Math.round(middle / step) + index - 15) * step);
  const name = (degrees: number, sides: string) =>
    `${Number(Math.abs(degrees).toFixed(6))}° ${sides[Number(degrees < 0)]}`;
  const meridians = around((west + east) / 2).map((longitude) => {
    const [x] = frame.project([longitude, south]);
    const label =
      x > 60 &&
      x < WIDTH - 70 &&
      html`<text x="${x + 4}" y="14">${name(longitude > 180 ? longitude - 360 : longitude, "EW")}</text>`;
    return x > 0 && x < WIDTH && html`<path d="M${x},0V${frame.height}"/>${label}`;
  });
  const parallels = around((south + north) / 2).map((latitude) => {
    const [, y] = frame.project([west, latitude]);
    return (
      y > 0 &&
      y < frame.height &&
      html`<path d="M0,${y}H${WIDTH}"/><text x="6" y="${y - 4}">${name(latitude, "NS")}</text>`
    );
  });
  return html`<g class="graticule">${meridians}${parallels}</g>`;
}

function placeImage({ image }: Value, url: string, frame: Frame): Markup {
  const [topLeft = [0, 0], , bottomRight = [0, 0]] = image?.corners ?? [];
  const [[left, top], [right, bottom]] = [
    frame.project(topLeft),
    frame.project(bottomRight, topLeft[0]),
  ];
  return html`<image href="${url}" x="${left}" y="${top}" width="${right - left}" height="${bottom - top}" preserveAspectRatio="none"/>`;
}

/** Each name goes on a side of its point where it covers nothing, or is left out. */
function placeLabels(all: Label[], { height }: Frame): Markup[] {
  const labels = all.slice(0, 300);
  const taken = labels.map(
    ({ at: [x, y], radius }): Bbox => [x - radius, y - radius, x + radius, y + radius],
  );
  const isFree = ([left, top, right, bottom]: Bbox) =>
    left > 0 &&
    right < WIDTH &&
    top > 0 &&
    bottom < height &&
    !taken.some(
      (other) => left < other[2] && right > other[0] && top < other[3] && bottom > other[1],
    );
  return labels.flatMap(({ text, at: [x, y], radius }) => {
    const [width, gap] = [text.length * LETTER.width, radius + 3];
    const corners: [number, number][] = [
      [x + gap, y - LETTER.height / 2],
      [x - gap - width, y - LETTER.height / 2],
      [x - width / 2, y - gap - LETTER.height],
      [x - width / 2, y + gap],
    ];
    const boxes = corners.map(
      ([left, top]): Bbox => [left, top, left + width, top + LETTER.height],
    );
    const side = boxes.findIndex(isFree);
    const box = boxes[side];
    if (!box) return [];
    taken.push(box);
    const [anchor, from] =
      side === 0 ? ["start", box[0]] : side === 1 ? ["end", box[2]] : ["middle", x];
    return [html`<text x="${from}" y="${box[3] - 2.5}" text-anchor="${anchor}">${text}</text>`];
  });
}
