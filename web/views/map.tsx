import { useEffect, useMemo, useState } from "react";
import { extentOfAll } from "../../src/map/extent.ts";
import { lookOf } from "../../src/map/look.ts";
import type { ViewItem } from "../../src/wire/views.ts";
import { frame } from "../map/render/camera.ts";
import { composeStyle, fontOf } from "../map/render/compose.ts";
import { featureFragment } from "../map/render/features.ts";
import { imageFragment } from "../map/render/image.ts";
import { legendsOf, swatchOf } from "../map/render/legend.ts";
import { LayerSymbol, LegendView } from "../map/render/legend-view.tsx";
import { MapView, useMap } from "../map/render/map-view.tsx";
import { Fields, type Pick, usePicking } from "../map/render/popup.tsx";
import { titleOf } from "../ui/format.ts";
import { BasemapCredit, useBasemap } from "./ground.tsx";
import { type PictureContent, pictureUrl } from "./picture-url.ts";
import { AskButton, Frame, startView, type ViewProps } from "./view.tsx";

type Content = GeoJSON.Feature | GeoJSON.FeatureCollection | PictureContent;
type Item = ViewItem & { content: Content };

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
    const all = extentOfAll(items.map(({ value }) => value));
    if (all) frame(map, all, { animate: false });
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
