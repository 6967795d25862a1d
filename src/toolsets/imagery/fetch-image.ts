import { FairQueue } from "../../base/fair-queue.ts";
import { readPeriod } from "../../base/period.ts";
import { count } from "../../base/text.ts";
import { encodeColours } from "../../raster/encode.ts";
import { cornersOf, metresPerPixel } from "../../raster/frame.ts";
import { NDVI_LEGEND } from "../../raster/ndvi.ts";
import { slowWorkers } from "../../raster/pool.ts";
import type { Rendering } from "../../raster/render.ts";
import type { Tally } from "../../sources/raster/mosaic.ts";
import { type Capture, type CaptureRequest, listFaults } from "../../sources/stac/capture.ts";
import { Draft } from "../../state/drafts.ts";
import type { ToolContext, ToolOutput } from "../../tools/tool.ts";
import type { ImageFacts, ImageView } from "../../wire/images.ts";
import type { Value } from "../../wire/values.ts";
import { boxToDraw, SHAPES_LIMIT, shapesOf } from "./area.ts";
import { ndviTable } from "./ndvi-table.ts";
import type { Programme } from "./programmes.ts";

export interface FetchInput {
  start_date: string;
  end_date: string;
  area: Value;
  view: ImageView;
  size: number;
}

export type Capturer = (request: CaptureRequest) => Promise<Capture>;

const VIEW_NAMES = { true_color: "true colour", false_color: "false colour", ndvi: "NDVI" };

/** The largest picture takes hundreds of megabytes to make, so those past this size wait their turn. */
const LARGE_SIZE = 2048;
const largePictures = new FairQueue(3);

export async function fetchImage(
  programme: Programme,
  capture: Capturer,
  input: FetchInput,
  context: ToolContext,
): Promise<ToolOutput> {
  const { area, view, size } = input;
  const period = readPeriod(input.start_date, input.end_date);
  const bbox = await boxToDraw(area, programme, context);
  const shapes = await shapesOf(area, context);
  const { signal } = context;
  const request = { ...period, bbox, shapes, view, size, signal, tally: tallyFor(context) };
  const make = async () => present(programme, await capture(request), request, area, context);
  return size > LARGE_SIZE ? largePictures.run(make, signal) : make();
}

function tallyFor(context: ToolContext): Tally {
  let [done, total] = [0, 0];
  return {
    expect(tiles) {
      total += tiles;
      context.progress(done, total);
    },
    advance: () => context.progress(++done, total),
  };
}

async function present(
  programme: Programme,
  capture: Capture,
  { view, shapes, signal }: CaptureRequest,
  area: Value,
  context: ToolContext,
): Promise<ToolOutput> {
  const { frame, bands, scenes } = capture;
  const date = [...new Set([scenes.at(0)?.day, scenes.at(-1)?.day])].join(" to ");
  const source = programme.source(date);
  context.credit(source);
  const suffix = view === "true_color" ? "" : `, ${VIEW_NAMES[view]}`;
  const title = `${programme.name} ${capture.label}${suffix}`;

  const file = await context.scratch("tif");
  const geoTiff = { file, description: `${title}, captured ${date}`, copyright: source.credit };
  const task = { frame, bands, view, shapes, geoTiff };
  const rendering = await slowWorkers.run("render", task, { signal });
  const { data, mediaType } = await encodeColours(rendering.colours, frame, view !== "ndvi");

  const { coverage, cloudCover, statistics } = rendering;
  const resolution = Number(Math.max(metresPerPixel(frame), capture.pixelMetres).toPrecision(2));
  const facts: ImageFacts = {
    mediaType,
    width: frame.width,
    height: frame.height,
    corners: cornersOf(frame),
    date,
    credit: source.credit,
    view,
    ...(view === "ndvi" && { legend: NDVI_LEGEND }),
    details: {
      item_id: scenes.map(({ id }) => id).join(", "),
      item_datetime: date,
      item_count: scenes.length,
      resolution_m: resolution,
      coverage: Number(coverage.toFixed(4)),
      ...(cloudCover !== undefined && { cloud_cover: Number(cloudCover.toFixed(4)) }),
      bbox: frame.bbox,
    },
  };

  const notes = notesOn(programme, capture, rendering);
  const doubts = coverage < 0.999 ? [`${title} covers only ${percent(coverage)} of its area.`] : [];
  const message = [
    `${programme.name} ${capture.label} in ${VIEW_NAMES[view]} is on the map.`,
    `Captured ${date}; ${count(scenes.length, "scene")}; ${resolution} m per pixel;`,
    `covers ${percent(coverage)} of the area${cloudCover === undefined ? "" : `; cloud or shadow over ${percent(cloudCover)}`}.`,
    capture.remark,
    ...notes,
  ].join(" ");
  const tableOptions = {
    title: `NDVI by feature, ${programme.name} ${capture.label}`,
    notes,
    doubts,
  };
  return {
    message,
    [programme.field]: Draft.image(data, facts, { title, notes, doubts, originalFile: file }),
    ndvi: statistics?.length
      ? await ndviTable({ area, statistics, date }, tableOptions, context)
      : undefined,
  };
}

function notesOn(programme: Programme, { faults }: Capture, rendering: Rendering): string[] {
  const { coverage, statistics } = rendering;
  return [
    coverage < 0.999 && `${percent(1 - coverage)} of the area is a gap, left transparent.`,
    faults.length > 0 && `Could not be read: ${listFaults(faults)}.`,
    statistics && programme.ndviCaveat,
    statistics?.length === 0 && `No statistics were made: the limit is ${SHAPES_LIMIT}.`,
  ].filter((note) => typeof note === "string");
}

function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}
