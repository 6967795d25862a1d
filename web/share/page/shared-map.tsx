import { NavigationControl, ScaleControl } from "maplibre-gl";
import { useEffect, useMemo, useState } from "react";
import { extentOfAll } from "../../../src/map/extent.ts";
import type { Snapshot } from "../../../src/wire/shares.ts";
import type { Value } from "../../../src/wire/values.ts";
import { bordersOver } from "../../map/basemap/outlines.ts";
import { Comparisons } from "../../map/comparisons.tsx";
import { useFailedSources, WatchSources } from "../../map/failed-sources.ts";
import { nasaScene } from "../../map/nasa/scene.ts";
import { frame } from "../../map/render/camera.ts";
import { composeStyle, fontOf } from "../../map/render/compose.ts";
import { LayerSymbol, LegendView } from "../../map/render/legend-view.tsx";
import { MapView, useMap } from "../../map/render/map-view.tsx";
import { Fields, MapPopup, type Pick, usePicking } from "../../map/render/popup.tsx";
import {
  asDrawn,
  type Content,
  type Entry,
  swipedEntries,
  threadEntries,
  threadFragments,
} from "../../map/scene.ts";
import { inWords } from "../../ui/words.ts";
import { BasemapCredit, useBasemap } from "../../views/ground.tsx";
import { useReading } from "./reading.ts";

const isKeyOpen = innerWidth > 860;
/** The room that the legend, the zoom buttons and the scale bar take. */
const CONTROLS = { top: 10, right: 40, bottom: 36, left: isKeyOpen ? 190 : 20 };

export function hasMap({ map }: Snapshot): boolean {
  return map["plumbline:layers"].length + map.layers.length > 0 || Boolean(map["plumbline:swipe"]);
}

function contentOf({ values }: Snapshot): Content {
  const find = ({ name }: Value) => values.find(({ value }) => value.name === name);
  return {
    pictureUrl(value) {
      const content = find(value)?.content;
      return content?.type === "image" ? content.url : "";
    },
    data: (value) => ({
      geojson: find(value)?.features ?? { type: "FeatureCollection", features: [] },
    }),
  };
}

/** The owner's map, drawn by the page's own renderer from what the snapshot holds. */
export function SharedMap() {
  const { snapshot, basemapStyleUrl, theme, lit } = useReading();
  const { style: basemap, ground } = useBasemap(basemapStyleUrl, theme);
  const { map: intent } = snapshot;
  const nasa = useMemo(
    () => nasaScene(snapshot.map, new Map(Object.entries(snapshot.nasa))),
    [snapshot],
  );
  const { style, planned } = useMemo(() => {
    const values = snapshot.values.map(({ value }) => value);
    const input = { intent: snapshot.map, values, theme: ground, tiles: false };
    const planned = threadEntries(input);
    const drawing = { selection: lit ?? null, font: fontOf(basemap), content: contentOf(snapshot) };
    const pictures = nasa.fragments.length > 0 ? [...nasa.fragments, bordersOver(basemap)] : [];
    const fragments = [...pictures, ...threadFragments(planned, { ...input, ...drawing })];
    return { planned, style: composeStyle(basemap, fragments) };
  }, [snapshot, nasa, basemap, ground, lit]);

  const failed = useFailedSources((state) => state.failed);
  const drawn = <Own extends Entry>(entry: Own): Own => {
    const came = asDrawn(entry, failed);
    return came.failed
      ? { ...came, warning: "It could not be loaded. It needs the internet." }
      : came;
  };
  const entries = planned.map(drawn);
  const sides = nasa.sides.map((side) => ({ ...side, entries: side.entries.map(drawn) }));
  const all = [...sides.toReversed().flatMap((side) => side.entries), ...entries]
    .filter(({ visible }) => visible)
    .reverse();
  return (
    <MapView style={style}>
      <WatchSources />
      <Exploring />
      <Comparisons
        {...{ intent }}
        swiped={swipedEntries(intent, entries)}
        nasa={{ ...nasa, sides }}
      />
      <Key entries={all} />
      <BasemapCredit
        sources={Object.keys(basemap.sources)}
        beside={all.flatMap(({ credits }) => credits)}
      />
    </MapView>
  );
}

function Key({ entries }: { entries: Entry[] }) {
  return (
    <details className="card share-key" open={isKeyOpen}>
      <summary>Legend</summary>
      {entries.map(({ id, sourceId, title, detail, swatch, legends, note, warning }) => (
        <div key={sourceId ?? id}>
          <p className="row">
            {swatch && <LayerSymbol {...{ swatch, legends }} />}
            <strong className="grow">{title}</strong>
            <span className="hint">{detail}</span>
          </p>
          {(warning ?? note) && <p className="hint">{warning ?? note}</p>}
          {legends.map((legend) => (
            <LegendView
              key={legend.type + legend.title}
              legend={{ ...legend, title: inWords(legend.title) }}
            />
          ))}
        </div>
      ))}
    </details>
  );
}

/** Goes to the owner's view, adds the controls, and opens a feature that is clicked. */
function Exploring() {
  const map = useMap();
  const { snapshot } = useReading();
  const [pick, setPick] = useState<Pick>();
  usePicking(([top]) => setPick(top));
  useEffect(() => {
    const { viewport, "plumbline:layers": layers } = snapshot.map;
    const values = snapshot.values.map(({ value }) => value);
    const box =
      (viewport.crs === "EPSG:4326" && viewport.bbox) ||
      extentOfAll(values.filter(({ name }) => layers.some(({ id }) => id === name)));
    const reframe = () => box && frame(map, box, { animate: false, covered: CONTROLS });
    reframe();
    // The panel takes room from the map. Until the reader has moved it, all of it stays in view.
    const fitting = map.on("resize", reframe);
    const moving = map.on("movestart", ({ originalEvent }) => {
      if (originalEvent instanceof UIEvent) fitting.unsubscribe();
    });
    const controls = [new NavigationControl({ showCompass: false }), new ScaleControl()];
    for (const control of controls) map.addControl(control);
    // In someone else's page, the wheel should scroll that page.
    if (parent !== window) map.cooperativeGestures.enable();
    return () => {
      for (const subscription of [fitting, moving]) subscription.unsubscribe();
      for (const control of controls) map.removeControl(control);
    };
  }, [map, snapshot]);

  if (!pick) return null;
  const content = snapshot.values.find(({ value }) => value.name === pick.layerId)?.content;
  const row = content?.type === "table" ? content.rows[pick.row] : undefined;
  return (
    <MapPopup at={pick.at}>
      <Fields row={row ?? pick.properties} />
    </MapPopup>
  );
}
