import { distance } from "fastest-levenshtein";
import { ADAPTER_VERSION, type GeoUIApp, type LayerEntry, refused } from "../app.ts";
import { describeExtension } from "../extension.ts";
import { GEOUI_VERSION } from "../intent.ts";
import { layerIds, STANDARD_EXTENSIONS } from "../standard.ts";
import { KNOWN_LAYERS } from "./layers.ts";
import { WORLDVIEW_URL } from "./link.ts";
import { type ReadLink, readWorldviewLink } from "./read.ts";
import { type WriteOptions, type WrittenLink, writeWorldviewLink } from "./write.ts";

export interface AdapterOptions extends Pick<WriteOptions, "binEdges" | "embed"> {
  /** The ids that may be written. Default: every base layer and the common overlays. */
  layers?: readonly LayerEntry[];
}

/** Worldview as an app whose whole state is a link. */
export interface WorldviewAdapter extends GeoUIApp {
  readonly url: string;
  /** Reads a link, and from then on accepts the ids in it. */
  read(link: string): ReadLink;
  /** Throws a `Refusal` for an id that is neither in the catalogue nor from a link. */
  write(intent: unknown): WrittenLink;
}

export function createWorldviewAdapter(options: AdapterOptions = {}): WorldviewAdapter {
  const layers = options.layers ?? KNOWN_LAYERS.map(({ id, title }) => ({ id, title }));
  const known = new Set(layers.map(({ id }) => id));
  let url = WORLDVIEW_URL;

  const write = (intent: unknown) =>
    writeWorldviewLink(intent, {
      ...options,
      hasLayer: (id) => known.has(id),
      suggestLayers: (id) =>
        [...known].sort((a, b) => distance(id, a) - distance(id, b)).slice(0, 3),
    });
  const getState = () => readWorldviewLink(url).intent;

  return {
    get url() {
      return url;
    },
    read(link) {
      const read = readWorldviewLink(link);
      for (const id of layerIds(read.intent)) known.add(id);
      return read;
    },
    write,
    describe: () => ({
      version: ADAPTER_VERSION,
      protocol: GEOUI_VERSION,
      extensions: STANDARD_EXTENSIONS.map(describeExtension),
      layers: structuredClone([...layers]),
    }),
    getState,
    async render(intent) {
      try {
        url = write(intent).url;
        return { ok: true, state: getState(), settled: true };
      } catch (error) {
        return refused(error);
      }
    },
  };
}
