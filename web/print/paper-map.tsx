import type { MapLibreMap } from "maplibre-gl";
import { useEffect, useEffectEvent } from "react";
import { extentOfAll } from "../../src/map/extent.ts";
import type { Bbox, Value } from "../../src/wire/values.ts";
import type { Comparison } from "../map/comparisons.tsx";
import { useSplit } from "../map/divider.tsx";
import { viewOf } from "../map/render/camera.ts";
import { useMap } from "../map/render/map-view.tsx";
import { LENS_RADIUS } from "../map/render/split.ts";
import { shapeOf } from "../values/shape.ts";
import { addSymbols, clearLabelsFrom } from "./labels.ts";
import { type Corner, emptiestCorner } from "./locator.ts";
import type { Box, Context } from "./sheet.ts";
import { PRINT_RATIO } from "./sizes.ts";

/** What the sheet must know of the map that it frames. */
export interface Settled {
  view: Bbox;
  corner: Corner;
  isIdle: boolean;
}

interface PaperMapProps {
  /** What the page's own map shows. */
  view: Bbox;
  values: Value[];
  comparisons: Comparison[];
  /** Dots in print for each of the map's own pixels. */
  ratio: number;
  /** What lies over the map, in its own pixels. */
  covered: Box[];
  onMap(map: MapLibreMap): void;
  onSettled(change: (before?: Settled) => Settled | undefined): void;
  onFailed(sourceId: string): void;
}

const within = (inner: Bbox, [west, south, east, north]: Bbox) =>
  inner[0] >= west && inner[1] >= south && inner[2] <= east && inner[3] <= north;

/** Keeps its subject framed as the sheet changes shape, and says when it has been drawn. */
export function PaperMap(props: PaperMapProps) {
  const { view, values, comparisons, ratio, covered, onMap, onSettled, onFailed } = props;
  const map = useMap();
  const fail = useEffectEvent(onFailed);
  /** The data, if all of it is on screen. Otherwise the user has chosen a part. */
  const firstSubject = useEffectEvent(() => {
    const all = extentOfAll(values);
    const isWhole = all && all[0] < all[2] && within(all, view);
    // Points need room for their symbols and names.
    const margin = values.some((value) => shapeOf(value) === "points") ? 0.13 : 0.05;
    return isWhole ? { box: all, margin } : { box: view, margin: 0 };
  });

  useEffect(() => {
    addSymbols(map);
    let subject = firstSubject();
    function reframe(): void {
      const { clientWidth, clientHeight } = map.getContainer();
      const padding = subject.margin * Math.min(clientWidth, clientHeight);
      map.fitBounds(subject.box, { padding, maxZoom: 18, animate: false });
    }
    const resizing = new ResizeObserver(reframe);
    resizing.observe(map.getContainer());
    const subscriptions = [
      map.on("movestart", () => onSettled((before) => before && { ...before, isIdle: false })),
      map.on("moveend", ({ originalEvent }) => {
        if (originalEvent instanceof UIEvent) subject = { box: viewOf(map), margin: 0 };
      }),
      map.on("idle", () => {
        const settled = { view: viewOf(map), corner: emptiestCorner(map), isIdle: true };
        onSettled((before) =>
          JSON.stringify(before) === JSON.stringify(settled) ? before : settled,
        );
      }),
      map.on("error", (event) => "sourceId" in event && fail(String(event.sourceId))),
    ];
    onMap(map);
    return () => {
      resizing.disconnect();
      for (const subscription of subscriptions) subscription.unsubscribe();
    };
  }, [map, onMap, onSettled]);

  useEffect(() => {
    // A column is shown enlarged, and is small enough to be drawn as finely as it prints.
    map.setPixelRatio(ratio < PRINT_RATIO ? ratio : devicePixelRatio);
  }, [map, ratio]);

  const cover = JSON.stringify(covered);
  useEffect(() => {
    const clear = () => clearLabelsFrom(map, JSON.parse(cover));
    clear();
    return map.on("moveend", clear).unsubscribe;
  }, [map, cover]);

  return comparisons.map((comparison) => <Sides key={comparison.splitId} {...comparison} />);
}

function Sides({ splitId, reveal }: Comparison) {
  useSplit(splitId, reveal);
  return null;
}

/** Draws the map at 300 dpi, and lends that frame to `use`. */
export async function withPrintedFrame<Result>(
  map: MapLibreMap | undefined,
  ratio: number,
  use: (frame: HTMLCanvasElement) => Result,
): Promise<Result> {
  if (!map) throw new Error("This browser cannot draw the map.");
  const before = map.getPixelRatio();
  map.setPixelRatio(ratio);
  try {
    map.triggerRepaint();
    await map.once("idle");
    // WebGL keeps a frame only until the end of the task that drew it.
    map.redraw();
    return use(map.getCanvas());
  } finally {
    map.setPixelRatio(before);
  }
}

/** The line between two sides, or the rim of a lens. */
export function drawComparison(
  context: Context,
  { reveal }: Comparison,
  frame: Box,
  scale: number,
): void {
  if (reveal.mode === "opacity") return;
  const x = frame.x + reveal.x * frame.width;
  context.save();
  context.beginPath();
  context.rect(frame.x, frame.y, frame.width, frame.height);
  context.clip();
  context.beginPath();
  if (reveal.mode === "swipe") context.rect(x, frame.y, 0, frame.height);
  else context.arc(x, frame.y + reveal.y * frame.height, LENS_RADIUS * scale, 0, 2 * Math.PI);
  [context.strokeStyle, context.lineWidth] = ["#ffffff", 1.5];
  context.stroke();
  context.restore();
}
