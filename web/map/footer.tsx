import { type MapLibreMap, ScaleControl } from "maplibre-gl";
import { useEffect, useRef, useState } from "react";
import { useMap } from "./render/map-view.tsx";
import type { Scene } from "./use-scene.ts";

/** The scale bar and the credits. */
export function Footer({ scene, atStreetZoom }: { scene: Scene; atStreetZoom: boolean }) {
  const map = useMap();
  const scale = useRef<HTMLDivElement>(null);
  const [, setBasemapCredits] = useState("");
  const [open, setOpen] = useState(false);
  const { basemap } = scene;

  useEffect(() => {
    const control = new ScaleControl({ maxWidth: 120 });
    scale.current?.append(control.onAdd(map));
    return () => control.onRemove();
  }, [map]);

  // A source's credit may come later than its style, with its TileJSON.
  useEffect(() => {
    const read = () => setBasemapCredits(sourceCredits(map, basemap.style.sources).join());
    return map.on("sourcedata", ({ sourceDataType }) => sourceDataType === "metadata" && read())
      .unsubscribe;
  }, [map, basemap.style]);

  const remark = basemap.fellBack
    ? "The street map is out of reach"
    : basemap.builtIn && atStreetZoom && "The built-in map has no streets";
  const text = [remark, ...creditsOf(map, scene), open && scene.nasa?.acknowledgement]
    .filter(Boolean)
    .join(" · ");
  return (
    <div className="map-footer">
      <div ref={scale} className="map-scale" />
      {text && (
        <button
          type="button"
          className="map-credits"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          {text}
        </button>
      )}
    </div>
  );
}

/** For all that is drawn, each once. */
export function creditsOf(map: MapLibreMap, { drawn, basemap }: Scene): string[] {
  const own = drawn.flatMap(({ credits }) => credits);
  const all = [...new Set([...own, ...sourceCredits(map, basemap.style.sources)])];
  return all.filter((credit) => !all.some((other) => other !== credit && other.includes(credit)));
}

/** A style gives its credits as HTML, of which only the words are shown. */
function sourceCredits(map: MapLibreMap, sources: Record<string, unknown>): string[] {
  return Object.keys(sources).flatMap((id) => {
    const html = map.getSource(id)?.attribution;
    return html ? new DOMParser().parseFromString(html, "text/html").body.textContent.trim() : [];
  });
}
