import type { FeatureCollection, Geometry, Position } from "geojson";
import { useMemo } from "react";
import type { Bbox, Value } from "../../src/wire/values.ts";
import { useThread } from "../threads/current.ts";
import { useFixed } from "../values/content.ts";
import { shapeOf } from "../values/shape.ts";
import { ValueIcon } from "../values/value-icon.tsx";

const SIZE = 100;
/** A larger layer is not worth fetching for a thumbnail. */
const MAX_BYTES = 300_000;
const MAX_ROWS = 2000;

function strokesOf(geometry: Geometry): Position[][] {
  switch (geometry.type) {
    case "Point":
      return [[geometry.coordinates]];
    case "MultiPoint":
      return geometry.coordinates.map((point) => [point]);
    case "LineString":
      return [geometry.coordinates];
    case "MultiPolygon":
      return geometry.coordinates.flat();
    case "GeometryCollection":
      return geometry.geometries.flatMap(strokesOf);
    default:
      return geometry.coordinates;
  }
}

function pathOf({ features }: FeatureCollection, [west, south, east, north]: Bbox): string {
  const [midX, midY] = [(west + east) / 2, (south + north) / 2];
  const squeeze = Math.cos((midY * Math.PI) / 180);
  const scale = SIZE / Math.max((east - west) * squeeze, north - south);
  const place = ([x = 0, y = 0]: Position) => {
    const across = ((x < west ? x + 360 : x) - midX) * squeeze;
    return `${Math.round(SIZE / 2 + across * scale)} ${Math.round(SIZE / 2 - (y - midY) * scale)}`;
  };
  const strokes = features.flatMap(({ geometry }) => strokesOf(geometry));
  return strokes.map((stroke) => `M${stroke.map(place).join(" ")}h0`).join("");
}

/** A small layer's own shape, as a thumbnail. Anything else gets its icon. */
export function LayerSketch({ value }: { value: Value }) {
  const id = useThread((state) => state.id);
  const asked = { id, name: value.name, query: { v: String(value.hash) } };
  const { bbox, rows = 0 } = value.table ?? {};
  const shape = shapeOf(value);
  const hasExtent = bbox && (bbox[0] !== bbox[2] || bbox[1] !== bbox[3]);
  const isSmall = Boolean(hasExtent) && value.bytes <= MAX_BYTES && rows <= MAX_ROWS;
  const features = useFixed("GET /threads/:id/values/:name/features", asked, isSmall).data;
  const data = useMemo(() => features && bbox && pathOf(features, bbox), [features, bbox]);
  if (!data) return <ValueIcon value={value} />;
  const strokeWidth = shape === "points" ? Math.max(18 - 2 * Math.log2(rows), 5) : rows > 9 ? 2 : 5;
  return (
    <svg className="layer-sketch" viewBox={`0 0 ${SIZE} ${SIZE}`} aria-hidden="true">
      <path
        d={data}
        className={shape === "areas" ? "filled" : undefined}
        strokeWidth={strokeWidth}
      />
    </svg>
  );
}
