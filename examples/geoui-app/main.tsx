import {
  defineExtension,
  type FieldsOf,
  type LayerRef,
  type TimeWindow,
  type Viewport,
} from "plumbline/geoui";
import {
  extensions,
  GeoUIProvider,
  useGeoUIExtension,
  useGeoUILayerExtension,
  useGeoUILayers,
  useGeoUIState,
  useGeoUITime,
  useGeoUIViewport,
} from "plumbline/geoui/react";
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { z } from "zod";

const CATALOGUE = [
  { id: "tropics", title: "Tropics", latitudes: () => [-23.44, 23.44] },
  { id: "polar-circles", title: "Polar circles", latitudes: () => [-66.56, 66.56] },
  { id: "sun", title: "Where the sun is overhead", latitudes: (date: string) => [sunAt(date)] },
];

/** An extension of this app's own. */
const caption = defineExtension({
  name: "caption",
  uri: "urn:example:geoui:caption:v1",
  scope: "intent",
  summary: "A line of text under the map.",
  fields: z.object({ text: z.string().max(200) }),
});

type Styles = Record<string, FieldsOf<typeof extensions.rasterStyling>>;

function sunAt(date: string): number {
  const years = (Date.parse(date) - Date.parse("2000-03-20")) / (365.2422 * 86_400_000);
  return 23.44 * Math.sin(2 * Math.PI * years);
}

function Globe() {
  // The app keeps its own state, and each hook lends a piece of it to window.geoui.
  const [viewport, setViewport] = useState<Viewport>({ crs: "EPSG:4326" });
  const [time, setTime] = useState<TimeWindow | null>(null);
  const [layers, setLayers] = useState<LayerRef[]>([{ id: "tropics", visible: true }]);
  const [styles, setStyles] = useState<Styles>({});
  const [note, setNote] = useState<FieldsOf<typeof caption> | null>(null);
  useGeoUIViewport(viewport, setViewport);
  useGeoUITime(time, setTime);
  useGeoUILayers(layers, setLayers);
  useGeoUILayerExtension(extensions.rasterStyling, styles, setStyles);
  useGeoUIExtension(caption, note, setNote);

  const [west, south, east, north] = viewport.bbox ?? [-180, -90, 180, 90];
  const date = (time?.instant ?? new Date().toISOString()).slice(0, 10);
  const shown = layers.filter(({ visible }) => visible);
  const toggle = (id: string, on: boolean) =>
    setLayers([...layers.filter((layer) => layer.id !== id), ...(on ? [{ id, visible: on }] : [])]);

  return (
    <>
      <svg viewBox={`${west} ${-north} ${east - west} ${north - south}`}>
        <title>Lines on the globe</title>
        {shown.map(({ id, opacity }) => (
          <path
            key={id}
            id={id}
            opacity={opacity ?? 1}
            // "red_1" is drawn in red.
            stroke={styles[id]?.palettes?.[0]?.split("_")[0] ?? "white"}
            d={CATALOGUE.find((entry) => entry.id === id)
              ?.latitudes(date)
              .map((y) => `M-180 ${-y}H180`)
              .join("")}
          />
        ))}
      </svg>
      <p>{note?.text}</p>
      {CATALOGUE.map(({ id, title }) => (
        <label key={id}>
          <input
            type="checkbox"
            checked={shown.some((layer) => layer.id === id)}
            onChange={(event) => toggle(id, event.target.checked)}
          />
          {title}
        </label>
      ))}
      <input
        type="date"
        aria-label="Date"
        value={date}
        onChange={({ target }) => setTime(target.value ? { instant: target.value } : null)}
      />
    </>
  );
}

function Intent() {
  return <pre>{JSON.stringify(useGeoUIState(), null, 2)}</pre>;
}

createRoot(document.getElementById("app") ?? document.body).render(
  <StrictMode>
    <GeoUIProvider
      layers={CATALOGUE.map(({ id, title }) => ({ id, title }))}
      validate={({ time }) => (time?.start ? "This app shows one date, not a range." : null)}
    >
      <Globe />
      <Intent />
    </GeoUIProvider>
  </StrictMode>,
);
