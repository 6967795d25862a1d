import type { Reading } from "../../src/wire/reading.ts";

export interface ReadingField {
  name: Exclude<keyof Reading, "types" | "missing" | "fillDown" | "keepRows" | "dropRows">;
  label: string;
  /** Words by value. Without them, the answer is typed. */
  choices?: Record<string, string>;
  hint?: string;
}

const ENCODINGS = {
  "utf-8": "Unicode (UTF-8)",
  "utf-16le": "Unicode (UTF-16)",
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1257": "Baltic",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-874": "Thai",
  "windows-1258": "Vietnamese",
  shift_jis: "Japanese",
  gb18030: "Chinese, simplified",
  big5: "Chinese, traditional",
  "euc-kr": "Korean",
  macintosh: "Mac Roman",
};

/** In groups, each field only where the file's format or its reading leaves that choice. */
export function fieldsFor(used: Reading, columns: string[], hasTotals: boolean): ReadingField[][] {
  const named = Object.fromEntries(columns.map((name) => [name, name]));
  const isGrid = used.headerRow !== undefined;
  const hasPoints = Boolean(used.longitude || used.axisOrder);
  const only = (applies: unknown, field: ReadingField) => (applies ? [field] : []);
  const cells = [
    only(used.separator, {
      name: "separator",
      label: "Cells are separated by",
      choices: { ",": "Commas", ";": "Semicolons", "\t": "Tabs", "|": "Bars" },
    }),
    only(used.encoding, { name: "encoding", label: "Text encoding", choices: ENCODINGS }),
    only(isGrid, {
      name: "headerRow",
      label: "Column names are in row",
      hint: "0 if there are none",
    }),
    only(isGrid || used.decimal, {
      name: "decimal",
      label: "Decimal mark",
      choices: { ".": "Point (1.5)", ",": "Comma (1,5)" },
    }),
    only(isGrid || used.dateOrder, {
      name: "dateOrder",
      label: "01/02/2024 means",
      choices: { dmy: "1 February", mdy: "January 2" },
    }),
    only(used.shortYears, {
      name: "shortYears",
      label: "The year 58 means",
      choices: { past: "1958", future: "2058" },
    }),
    only(hasTotals || used.totals, {
      name: "totals",
      label: "Rows that are totals",
      choices: { drop: "Set them aside", keep: "Keep them" },
    }),
  ];
  const place: ReadingField[] = [
    { name: "longitude", label: "Longitude, or easting", choices: named },
    { name: "latitude", label: "Latitude, or northing", choices: named },
    {
      name: "geometry",
      label: "Shapes, or both coordinates",
      choices: { none: "None: keep a plain table", ...named },
    },
    ...only(used.axisOrder, {
      name: "axisOrder",
      label: "First of the two",
      choices: { "lat-lon": "Latitude", "lon-lat": "Longitude" },
    }),
    ...only(hasPoints, {
      name: "negate",
      label: "Missing minus signs",
      choices: {
        none: "None",
        longitude: "All are west",
        latitude: "All are south",
        both: "All are west and south",
      },
    }),
    ...only(hasPoints, {
      name: "angles",
      label: "Coordinates are in",
      choices: {
        degrees: "Degrees",
        ddmm: "ddmm.mm (GPS)",
        ddmmss: "ddmmss",
        e6: "Millionths",
        e7: "Ten-millionths",
        semicircles: "Semicircles",
      },
    }),
    { name: "crs", label: "Coordinate system", hint: "Such as EPSG:2263" },
  ];
  return [cells.flat(), place].filter((group) => group.length > 0);
}
