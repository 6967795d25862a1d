import { type StyleSpecification, setWorkerUrl } from "maplibre-gl";
import { useEffect, useMemo, useState } from "react";
import type { Theme } from "../../src/map/look.ts";
import { countryNames, outlinesStyle } from "../map/basemap/outlines.ts";
import { useMap } from "../map/render/map-view.tsx";

/** The build fills these in, since a view can fetch nothing of its own. */
declare const MAP_WORKER: string;
declare const OUTLINES: string;

const outlines: Record<"countries" | "towns", GeoJSON.FeatureCollection> = JSON.parse(OUTLINES);
const states: GeoJSON.FeatureCollection = { type: "FeatureCollection", features: [] };
const names = countryNames(outlines.countries);

// The ending makes MapLibre start a classic worker. Hosts' policies refuse what a module one needs.
setWorkerUrl(`${URL.createObjectURL(new Blob([MAP_WORKER], { type: "text/javascript" }))}#.cjs`);

/** The server's basemap if the host lets it through, and until then the built-in outlines. */
export function useBasemap(
  url: string | undefined,
  theme: Theme,
): { style: StyleSpecification; ground: Theme } {
  const [remote, setRemote] = useState<StyleSpecification>();
  useEffect(() => {
    if (!url) return;
    fetch(url)
      .then((response) => response.json())
      .then(
        (style) => style.version === 8 && setRemote(style),
        () => {},
      );
  }, [url]);
  const style = useMemo(
    () => remote ?? outlinesStyle({ ...outlines, names, states }, theme),
    [remote, theme],
  );
  // The public basemap is a light one, whatever the theme.
  return { style, ground: remote ? "light" : theme };
}

/** A source's credit can come later than its style. It is HTML, of which only the words are shown. */
export function BasemapCredit({ sources, beside = [] }: { sources: string[]; beside?: string[] }) {
  const map = useMap();
  const [html, setHtml] = useState("");
  useEffect(() => {
    const credits = () => new Set(sources.flatMap((id) => map.getSource(id)?.attribution ?? []));
    return map.on("sourcedata", () => setHtml([...credits()].join(" · "))).unsubscribe;
  }, [map, sources]);
  const words = new DOMParser().parseFromString(html, "text/html").body.textContent;
  return (
    <p className="view-credit hint">
      {[...new Set([...beside, words])].filter(Boolean).join(" · ")}
    </p>
  );
}
