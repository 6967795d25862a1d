import "maplibre-gl/dist/maplibre-gl.css";
import "./render.css";
import { MapLibreMap, type RequestTransformFunction, type StyleSpecification } from "maplibre-gl";
import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { keepInWorld, WORLD } from "./camera.ts";
import { balanceHeat } from "./heat.ts";

interface MapViewProps {
  /** The whole map. Only what differs from the last one is redrawn. */
  style: StyleSpecification;
  transformRequest?: RequestTransformFunction;
  /** Laid over the map once it exists. They reach it with `useMap`. */
  children?: ReactNode;
}

/** Sources and layers that a drawing tool puts on the map itself start with this. */
export const SKETCH_PREFIX = "sketch";

const MapContext = createContext<MapLibreMap | null>(null);

export function useMap(): MapLibreMap {
  const map = use(MapContext);
  if (!map) throw new Error("useMap must be used inside a <MapView>.");
  return map;
}

/**
 * A flat, north-up map that fills its parent; call `setWorkerUrl` before showing one. Its
 * `data-state` is `idle` once everything asked for is drawn, and `data-view` is then its box.
 */
export function MapView({ style, transformRequest, children }: MapViewProps) {
  const container = useRef<HTMLDivElement>(null);
  const [map, setMap] = useState<MapLibreMap | null>(null);
  const [unsupported, setUnsupported] = useState(false);

  useEffect(() => {
    if (!container.current) return;
    try {
      const created = createMap(container.current, transformRequest);
      created.once("style.load", () => setMap(created));
      return () => {
        setMap(null);
        // Its children clean up next, and need the map for that.
        queueMicrotask(() => created.remove());
      };
    } catch {
      setUnsupported(true);
    }
  }, [transformRequest]);

  useEffect(() => {
    if (!map) return;
    map.getContainer().dataset.state = "drawing";
    // Each change is still checked, so one bad layer in a basemap costs that layer alone.
    map.setStyle(style, { transformStyle: keepSketch, validate: false });
    map.triggerRepaint();
  }, [map, style]);

  return (
    <div className="map-view">
      <div ref={container} className="map-canvas" data-state="drawing" />
      {map && <MapContext value={map}>{children}</MapContext>}
      {unsupported && (
        <p className="map-unsupported" role="alert">
          This browser cannot draw the map, which needs WebGL 2. Turn on hardware acceleration, or
          try another browser. Answers, tables and downloads still work.
        </p>
      )}
    </div>
  );
}

function createMap(container: HTMLElement, transformRequest?: RequestTransformFunction) {
  const map = new MapLibreMap({
    container,
    style: { version: 8, sources: {}, layers: [] },
    bounds: WORLD,
    transformRequest,
    // Its control writes credits as markup, and ours come from data.
    attributionControl: false,
    // A GeoIntent's viewport is a box, which has no bearing or pitch.
    dragRotate: false,
    touchPitch: false,
    maxPitch: 0,
    minZoom: -2,
    transformConstrain: keepInWorld(container),
    fadeDuration: 0,
    locale: { "Map.Title": "Map. Arrow keys pan, plus and minus zoom, Enter reads the centre." },
  });
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  balanceHeat(map);
  for (const event of ["dataloading", "movestart", "idle"] as const) {
    map.on(event, () => {
      container.dataset.state = event === "idle" ? "idle" : "drawing";
      container.dataset.view = map.getBounds().toArray().join();
    });
  }
  return map;
}

function keepSketch(previous: StyleSpecification | undefined, next: StyleSpecification) {
  const isSketch = (id: string) => id.startsWith(SKETCH_PREFIX);
  const sources = Object.entries(previous?.sources ?? {}).filter(([id]) => isSketch(id));
  return {
    ...next,
    sources: { ...next.sources, ...Object.fromEntries(sources) },
    layers: [...next.layers, ...(previous?.layers.filter(({ id }) => isSketch(id)) ?? [])],
  };
}
