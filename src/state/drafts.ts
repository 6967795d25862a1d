import { isRecord } from "../base/json.ts";
import { isGeoJson } from "../geometry/geojson.ts";
import type { ImageFacts } from "../wire/images.ts";
import type { FileFacts } from "../wire/reading.ts";
import type { LayerStyle } from "../wire/style.ts";
import type { Bbox } from "../wire/values.ts";

export interface DraftOptions {
  /** What the layer list and the result's card call it. */
  title?: string;
  /** What was guessed, repaired or left out. */
  notes?: string[];
  /** Reasons to be careful with any figure from it, each a whole sentence. They travel with it. */
  doubts?: string[];
  /** A short name to start from, in place of `<field>_<n>`. Uploads are named after their file. */
  name?: string;
  /** A file to keep with it: an upload as it came, or an image's GeoTIFF. */
  originalFile?: string;
  /** How that file was read. */
  file?: FileFacts;
  /** The short name of an earlier reading of that file, whose place it takes. */
  replaces?: string;
  /** Layers and placed images go on the map unless this is false. */
  show?: boolean;
  style?: LayerStyle;
  /** Where the map goes. Default: the value's own extent. */
  frame?: Bbox;
}

export interface TableOptions extends DraftOptions {
  /** Reads over HTTP as one Feature. */
  single?: boolean;
  /** How many rows the model is shown, as far as they fit. Default 5. */
  previewRows?: number;
  /** The columns that it is shown. Default: all but the geometry. */
  previewColumns?: string[];
  /** It is shown the rows that are lowest in this column, in place of the first. */
  previewBy?: string;
}

export type DraftContent =
  | { type: "parquet"; file: string }
  | { type: "records"; records: readonly object[] }
  | { type: "geojson"; geojson: GeoJSON.GeoJSON }
  | { type: "image"; data: Uint8Array; facts: ImageFacts }
  | { type: "json"; value: unknown };

/** A value that is about to be stored. A table with a geometry column becomes a layer. */
export class Draft {
  readonly content: DraftContent;
  readonly options: TableOptions;

  private constructor(content: DraftContent, options: TableOptions = {}) {
    this.content = content;
    // A replay names each draft, and tools share their options among several.
    this.options = { ...options };
  }

  static parquet(file: string, options?: TableOptions): Draft {
    return new Draft({ type: "parquet", file }, options);
  }

  static records(records: readonly object[], options?: TableOptions): Draft {
    return new Draft({ type: "records", records }, options);
  }

  static geojson(geojson: GeoJSON.GeoJSON, options?: TableOptions): Draft {
    return new Draft({ type: "geojson", geojson }, options);
  }

  static image(data: Uint8Array, facts: ImageFacts, options?: DraftOptions): Draft {
    return new Draft({ type: "image", data, facts }, options);
  }

  static json(value: unknown, options?: TableOptions): Draft {
    return new Draft({ type: "json", value }, options);
  }

  /** GeoJSON becomes a layer, a list of records a table, and anything else a JSON document. */
  static from(value: unknown): Draft {
    if (value instanceof Draft) return value;
    if (isGeoJson(value)) return Draft.geojson(value, { single: value.type === "Feature" });
    const isTable = Array.isArray(value) && value.length > 0 && value.every(isRecord);
    return isTable ? Draft.records(value) : Draft.json(value);
  }
}
