import type { StyleSpecification } from "maplibre-gl";
import { useMemo } from "react";
import { fieldsOf } from "../../src/map/look.ts";
import { prefersTiles } from "../../src/map/tiles.ts";
import type { Bbox } from "../../src/wire/values.ts";
import { apiUrl } from "../client/api.ts";
import { useHealth } from "../client/queries.ts";
import { useTheme } from "../store/theme.ts";
import { useThread } from "../threads/current.ts";
import { pictureUrl } from "../values/content.ts";
import { graticuleFragment } from "./basemap/graticule.ts";
import { bordersOver } from "./basemap/outlines.ts";
import { type Basemap, useBasemap } from "./basemap/use-basemap.ts";
import { useFailedSources } from "./failed-sources.ts";
import type { NasaScene } from "./nasa/scene.ts";
import { useNasaScene } from "./nasa/use-nasa-scene.ts";
import { composeStyle, fontOf } from "./render/compose.ts";
import {
  asDrawn,
  type Content,
  type Entry,
  isDrawn,
  swipedEntries,
  type ThreadEntry,
  threadEntries,
  threadFragments,
} from "./scene.ts";

/** Everything that follows from the map document. */
export interface Scene {
  style: StyleSpecification;
  basemap: Basemap;
  /** Lowest first. */
  entries: ThreadEntry[];
  swiped: [left: ThreadEntry, right: ThreadEntry] | undefined;
  nasa: NasaScene | undefined;
  /** All that is drawn, top first. */
  drawn: Entry[];
  loading: boolean;
}

/**
 * `streetView` is what the map shows, when it is too close for the built-in outlines. On paper it
 * is light, and nothing is selected.
 */
export function useScene(streetView: Bbox | null, { onPaper = false } = {}): Scene {
  const intent = useThread(({ map }) => map.intent);
  const loaded = useThread(({ map }) => map.loaded);
  const threadId = useThread((state) => state.id);
  const values = useThread((state) => state.values);
  const selection = useThread((state) =>
    onPaper ? null : (state.inspected?.lit ?? state.selection),
  );
  const theme = useTheme((state) => (onPaper ? "light" : state.theme));
  const health = useHealth();
  const basemap = useBasemap(theme);
  const { nasa, loading: nasaLoading } = useNasaScene(intent);
  const tiles = health.data?.spatial.available ?? false;
  const grid = basemap.builtIn ? streetView : null;
  // Until it is known whether tiles can be had, a large layer would be fetched whole.
  const waiting = health.isPending;

  const { style, entries: planned } = useMemo(() => {
    const input = { intent, values, theme, tiles };
    const entries = threadEntries(input);
    const content = servedContent(threadId, tiles);
    const font = fontOf(basemap.style);
    const ground = grid ? [graticuleFragment(grid, theme)] : [];
    const own = waiting ? [] : threadFragments(entries, { ...input, selection, font, content });
    const pictures = nasa?.fragments.length ? [...nasa.fragments, bordersOver(basemap.style)] : [];
    const fragments = [...ground, ...pictures, ...own];
    return { entries, style: composeStyle(basemap.style, fragments) };
  }, [intent, threadId, values, theme, tiles, selection, basemap.style, nasa, grid, waiting]);

  const failed = useFailedSources((state) => state.failed);
  const entries = planned.map((entry) => asDrawn(entry, failed));
  const sides = (nasa?.sides ?? []).map((side) => ({
    ...side,
    entries: side.entries.map((entry) => asDrawn(entry, failed)),
  }));
  const all = [...sides.toReversed().flatMap((side) => side.entries), ...entries];
  const unknown = entries.length < intent["plumbline:layers"].length;
  const loading = !loaded || unknown || waiting || basemap.loading || nasaLoading;
  return {
    style,
    basemap,
    entries,
    swiped: swipedEntries(intent, entries),
    nasa: nasa && { ...nasa, sides },
    drawn: all.filter(isDrawn).reverse(),
    loading,
  };
}

function servedContent(id: string, tiles: boolean): Content {
  return {
    pictureUrl: (value) => pictureUrl(id, value),
    data(value, look) {
      const { name } = value;
      const query = { field: fieldsOf(look.style), v: String(value.hash) };
      if (!(tiles && prefersTiles(value))) {
        return { geojson: apiUrl("GET /threads/:id/values/:name/features", { id, name, query }) };
      }
      const { color } = look.style;
      const thinning = {
        break: color?.type === "graduated" ? color.breaks.slice(1, -1) : undefined,
        category: color?.type === "category" ? color.classes.map((one) => one.value) : undefined,
        weight: color?.type === "heat" ? color.weight?.field : undefined,
      };
      const address = { id, name, z: 0, x: 0, y: 0, query: { ...query, ...thinning } };
      const first = apiUrl("GET /threads/:id/values/:name/tiles/:z/:x/:y", address);
      return { tiles: first.replace("/0/0/0?", "/{z}/{x}/{y}?") };
    },
  };
}
