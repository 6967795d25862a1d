import {
  type LngLatLike,
  type MapLibreMap,
  type MapMouseEvent,
  type Point,
  Popup,
} from "maplibre-gl";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { createPortal } from "react-dom";
import { cellsOf } from "../../../src/base/json.ts";
import { isClickable, layerIdOf } from "./features.ts";
import { useMap } from "./map-view.tsx";
import { pixelsTo } from "./pixel-distance.ts";

/** A feature that was clicked. */
export interface Pick {
  layerId: string;
  row: number;
  /** Those that were drawn, which may be fewer than the row has. */
  properties: Record<string, unknown>;
  at: [longitude: number, latitude: number];
}

/** How far from a feature, in pixels, a click still hits it. */
const REACH = 5;
/** Arrow keys move in long steps, so Enter must reach at least half of one. */
const KEY_REACH = 50;

/** Calls back with the features under a click, top first, or round the centre on Enter, nearest first. */
export function usePicking(onPick: (picks: Pick[], adding: boolean) => void): void {
  const map = useMap();
  const report = useEffectEvent(onPick);
  useEffect(() => {
    const canvas = map.getCanvas();
    const onClick = ({ point, originalEvent: event }: MapMouseEvent) =>
      report(picksAt(map, point, "pointer"), event.ctrlKey || event.metaKey);
    const onHover = ({ point }: MapMouseEvent) => {
      if (map.isMoving()) return;
      canvas.style.cursor = picksAt(map, point, "pointer").length > 0 ? "pointer" : "";
    };
    const onKey = (event: KeyboardEvent) => {
      const { key, ctrlKey, metaKey } = event;
      if (key === "Escape") report([], false);
      if (key !== "Enter") return;
      // The pop-up takes the focus, and this same press would work its Close button.
      event.preventDefault();
      report(picksAt(map, map.project(map.getCenter()), "key"), ctrlKey || metaKey);
    };
    const subscriptions = [map.on("click", onClick), map.on("mousemove", onHover)];
    canvas.addEventListener("keydown", onKey);
    return () => {
      for (const subscription of subscriptions) subscription.unsubscribe();
      canvas.removeEventListener("keydown", onKey);
      canvas.style.cursor = "";
    };
  }, [map]);
}

function picksAt(map: MapLibreMap, spot: Point, by: "pointer" | "key"): Pick[] {
  const { x, y } = spot;
  const layers = map.getLayersOrder().filter(isClickable);
  const within = (pixels: number) =>
    map.queryRenderedFeatures(
      [
        [x - pixels, y - pixels],
        [x + pixels, y + pixels],
      ],
      { layers },
    );
  const isArea = ({ layer }: { layer: { type: string } }) => layer.type === "fill";
  const exact = within(0.5);
  const nearestFirst = () =>
    within(KEY_REACH)
      .filter((feature) => !isArea(feature))
      .map((feature) => ({ feature, pixels: pixelsTo(map, spot, feature.geometry) }))
      .sort((a, b) => a.pixels - b.pixels)
      .map(({ feature }) => feature);
  // Points and lines come before the areas that they lie in, and a direct hit before a near one.
  const marks =
    by === "key"
      ? nearestFirst()
      : [...exact, ...within(REACH)].filter((feature) => !isArea(feature));
  const picks = new Map<string, Pick>();
  for (const { source, id, geometry, properties } of [...marks, ...exact.filter(isArea)]) {
    const layerId = layerIdOf(source);
    if (layerId === undefined || picks.has(`${id} ${layerId}`)) continue;
    const [longitude = 0, latitude = 0] =
      geometry.type === "Point" ? geometry.coordinates : map.unproject([x, y]).toArray();
    picks.set(`${id} ${layerId}`, {
      layerId,
      row: Number(id),
      properties,
      at: [longitude, latitude],
    });
  }
  return [...picks.values()];
}

export function MapPopup({ at, children }: { at: LngLatLike; children: ReactNode }) {
  const map = useMap();
  const [content] = useState(() => document.createElement("div"));
  useEffect(() => {
    const options = { closeButton: false, closeOnClick: false, offset: 12, maxWidth: "none" };
    const popup = new Popup({ ...options, className: "map-popup" });
    popup.setLngLat(at).setDOMContent(content).addTo(map);
    // Which side it opens on depends on its size, which changes as its content arrives.
    const observer = new ResizeObserver(() => popup.setLngLat(at));
    observer.observe(content);
    return () => {
      observer.disconnect();
      popup.remove();
    };
  }, [map, at, content]);
  return createPortal(children, content);
}

/** A row's fields, as text and never as markup or links. */
export function Fields({ row }: { row: Record<string, unknown> }) {
  return (
    // It scrolls, so a keyboard must be able to reach it.
    <dl className="map-fields" tabIndex={0}>
      {cellsOf(row)
        .sort((a, b) => dullness(a) - dullness(b))
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd data-empty={value == null || undefined}>{textOf(value)}</dd>
          </div>
        ))}
    </dl>
  );
}

/** Identifiers and blanks go last, since a pop-up has room for only a few lines. */
function dullness([name, value]: [string, unknown]): number {
  return value == null ? 2 : Number(/(^|_)id$/i.test(name));
}

function textOf(value: unknown): string {
  if (value == null) return "no data";
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  if (typeof value === "object") return JSON.stringify(value);
  // Whole numbers may be years or codes, which take no separators.
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  return value.toLocaleString("en-US", { maximumSignificantDigits: 9 });
}
