import { type StyleSpecification, setWorkerUrl } from "maplibre-gl";
import { useEffect, useMemo, useState } from "react";
import { extentOf } from "../../src/map/extent.ts";
import { lookOf, type Theme } from "../../src/map/look.ts";
import type { Bbox } from "../../src/wire/values.ts";
import type { ViewItem } from "../../src/wire/views.ts";
import { countryNames, outlinesStyle } from "../map/basemap/outlines.ts";
import { frame } from "../map/render/camera.ts";
import { composeStyle, fontOf } from "../map/render/compose.ts";
import { featureFragment } from "../map/render/features.ts";
import { imageFragment } from "../map/render/image.ts";
import { legendsOf, swatchOf } from "../map/render/legend.ts";
import { LayerSymbol, LegendView } from "../map/render/legend-view.tsx";
import { MapView, useMap } from "../map/render/map-view.tsx";
import { Fields, type Pick, usePicking } from "../map/render/popup.tsx";
import { titleOf } from "../ui/format.ts";
import { type PictureContent, pictureUrl } from "./picture-url.ts";
import { AskButton, Frame, startView, type ViewProps } from "./view.tsx";

/** The build fills these in, since a view can fetch nothing of its own. */
declare const MAP_WORKER: string;
declare const OUTLINES: string;

type Content = GeoJSON.Feature | GeoJSON.FeatureCollection | PictureContent;
type Item = ViewItem & { content: Content };

const outlines: Record<"countries" | "towns", GeoJSON.FeatureCollection> = JSON.parse(OUTLINES);
const names = countryNames(outlines.countries);

// The ending makes MapLibre start a classic worker. Hosts' policies refuse what a module one needs.
setWorkerUrl(`${URL.createObjectURL(new Blob([MAP_WORKER], { type: "text/javascript" }))}#.cjs`);

function featuresOf(content?: Content): GeoJSON.Feature[] {
  if (!content || !("type" in content)) return [];
  return content.type === "Feature" ? [content] : content.features;
}

function collect(features: GeoJSON.Feature[]): GeoJSON.FeatureCollection {
  return {
    type: "FeatureCollection",
    features: features.map((feature, id) => ({ ...feature, id })),
  };
}

/** The server's basemap if the host lets it through, and until then the built-in outlines. */
function useBasemap(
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
    () => remote ?? outlinesStyle({ ...outlines, names, states: collect([]) }, theme),
    [remote, theme],
  );
  // The public basemap is a light one, whatever the theme.
  return { style, ground: remote ? "light" : theme };
}

function MapApp({ items, item, theme, basemapStyleUrl }: ViewProps<Content>) {
  const { style: basemap, ground } = useBasemap(basemapStyleUrl, theme);
  const [pick, setPick] = useState<Pick>();
  const layers = useMemo(
    () => items.map((layer) => ({ ...layer, look: lookOf(layer.value, layer.style, ground) })),
    [items, ground],
  );
  const style = useMemo(() => {
    const fragments = layers.flatMap(({ value: { name: id, image }, content, look }) => {
      if ("base64" in content)
        return image?.corners
          ? imageFragment({ id, url: pictureUrl(content), corners: image.corners })
          : [];
      const data = { geojson: collect(featuresOf(content)) };
      const selected = pick?.layerId === id ? [pick.row] : [];
      return featureFragment({ id, look, data, selected }, ground, fontOf(basemap));
    });
    return composeStyle(basemap, fragments);
  }, [layers, basemap, ground, pick]);

  return (
    <Frame item={item}>
      <MapView style={style}>
        <Exploring items={items} pick={pick} onPick={setPick} />
        <aside className="view-card view-legend" aria-label="Legend">
          {layers.toReversed().map(({ handle, value, look }) => (
            <div key={handle}>
              <p>
                {value.table && <LayerSymbol swatch={swatchOf(look)} legends={legendsOf(look)} />}
                <span>{titleOf(value)}</span>
              </p>
              {legendsOf(look).map((legend) => (
                <LegendView key={legend.type + legend.title} legend={legend} />
              ))}
            </div>
          ))}
        </aside>
        <BasemapCredit sources={Object.keys(basemap.sources)} />
      </MapView>
    </Frame>
  );
}

/** A source's credit can come later than its style. It is HTML, of which only the words are shown. */
function BasemapCredit({ sources }: { sources: string[] }) {
  const map = useMap();
  const [html, setHtml] = useState("");
  useEffect(() => {
    const credits = () => new Set(sources.flatMap((id) => map.getSource(id)?.attribution ?? []));
    return map.on("sourcedata", () => setHtml([...credits()].join(" · "))).unsubscribe;
  }, [map, sources]);
  const words = new DOMParser().parseFromString(html, "text/html").body.textContent;
  return <p className="view-credit hint">{words}</p>;
}

interface ExploringProps {
  items: Item[];
  pick?: Pick;
  onPick(pick?: Pick): void;
}

/** Frames the layers, and opens a feature that is clicked. */
function Exploring({ items, pick, onPick }: ExploringProps) {
  const map = useMap();
  usePicking(([top]) => onPick(top));
  useEffect(() => {
    const boxes = items.map(({ value }) => extentOf(value)).filter((box) => box !== undefined);
    const edges = (side: 0 | 1 | 2 | 3) => boxes.map((box) => box[side]);
    const all: Bbox = [
      Math.min(...edges(0)),
      Math.min(...edges(1)),
      Math.max(...edges(2)),
      Math.max(...edges(3)),
    ];
    if (boxes.length > 0) frame(map, all, { animate: false });
  }, [map, items]);

  const layer = items.find(({ value }) => value.name === pick?.layerId);
  if (!pick || !layer) return null;
  const fields = Object.entries(featuresOf(layer.content)[pick.row]?.properties ?? {});
  return (
    <aside className="view-card view-feature" aria-label="Feature">
      <Fields row={Object.fromEntries(fields.filter(([, cell]) => cell !== null))} />
      <AskButton handle={layer.handle} rows={[pick.row]} />
    </aside>
  );
}

void startView(MapApp);
