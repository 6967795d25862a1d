import type { Source } from "../../wire/values.ts";
import { foldSql } from "../gazetteer/fold.ts";

export interface Field {
  type: string;
  meaning: string;
  /** SQL by the column of Overture's that it reads. Of those that a file has, the first non-null wins. */
  from: Record<string, string>;
}

/** One of Overture's types, as the flat table that it becomes whatever the release's schema. */
export interface FlatTable {
  theme: string;
  type: string;
  meaning: string;
  fields: Record<string, Field>;
  /** What each column means. */
  columns: Record<string, string>;
  /** Conditions on a row, by the column that each reads. */
  keep?: Record<string, string>;
  /** It is some of the rows and columns of another table, and shares that one's cache. */
  partOf?: { table: "division_areas"; where: string };
  source: Source;
}

function field(type: string, meaning: string, ...paths: string[]): Field {
  const quoted = (path: string) => `raw."${path.replaceAll(".", '"."')}"`;
  return { type, meaning, from: Object.fromEntries(paths.map((path) => [path, quoted(path)])) };
}

const text = (meaning: string, ...paths: string[]) => field("VARCHAR", meaning, ...paths);

function derived(type: string, meaning: string, from: Field["from"]): Field {
  return { type, meaning, from };
}

const id = text("Overture's id", "id");
const name = text("name", "names.primary", "name");
const country = text("ISO 3166 country code", "country");
const region = text("ISO 3166-2 code, such as US-CA", "region");
const level = text("country, region, county, localadmin, locality, neighborhood…", "subtype");

const OTHER_NAMES = "list_distinct(map_values(raw.names.common))";

const names = {
  name_key: derived("VARCHAR", "name in lower case without accents or punctuation", {
    "names.primary": foldSql('raw.names."primary"'),
    name: foldSql("raw.name"),
  }),
  other_keys: derived("VARCHAR[]", "other_names, written the same way", {
    "names.common": `list_transform(${OTHER_NAMES}, lambda other: ${foldSql("other")})`,
  }),
};

const named = {
  id,
  name,
  other_names: derived("VARCHAR[]", "names in other languages", { "names.common": OTHER_NAMES }),
  ...names,
};

/** Without the spatial extension, a point's coordinates can only be had from its text. */
const coordinate = (position: number) =>
  derived("DOUBLE", "degrees", {
    geometry: `TRY_CAST(split_part(replace(ST_AsText(raw.geometry)[8:-2], ' (', ''), ' ', ${position}) AS DOUBLE)`,
  });

const point = {
  longitude: coordinate(1),
  latitude: coordinate(2),
  geometry: field("GEOMETRY", "point", "geometry"),
};

const box = {
  xmin: field("DOUBLE", "west edge", "bbox.xmin"),
  ymin: field("DOUBLE", "south edge", "bbox.ymin"),
  xmax: field("DOUBLE", "east edge", "bbox.xmax"),
  ymax: field("DOUBLE", "north edge", "bbox.ymax"),
};

const shape = { ...box, geometry: field("GEOMETRY", "shape", "geometry") };

const firstAddress = (meaning: string, part: string) =>
  derived("VARCHAR", meaning, { [`addresses.${part}`]: `raw.addresses[1].${part}` });

const openStreetMap = (name: string): Source => ({
  name,
  licence: "ODbL",
  credit: "© OpenStreetMap contributors, Overture Maps Foundation",
});

function table(definition: Omit<FlatTable, "columns">): FlatTable {
  const meanings = Object.entries(definition.fields).map(([name, { meaning }]) => [name, meaning]);
  return { ...definition, columns: Object.fromEntries(meanings) };
}

const divisionAreas = {
  theme: "divisions",
  type: "division_area",
  meaning: "Boundaries, from countries down to neighbourhoods",
  source: openStreetMap("Overture divisions"),
};

const segments = {
  theme: "transportation",
  type: "segment",
  meaning: "Stretches of roads and paths",
  keep: { subtype: "raw.subtype = 'road'" },
  source: openStreetMap("Overture roads"),
};

const roadClass = text("motorway, primary, residential, footway…", "class");

/** As text, whose shape does not change with the release's structs. */
const json = (meaning: string, column: string) =>
  derived("VARCHAR", meaning, { [column]: `to_json(raw.${column})` });

const division = { ...named, level, country, region };

/** A coastal division has two rows: its land, and its territory, which takes in its waters. */
const extents = {
  division_id: text("the same for both rows of a coastal division", "division_id"),
  is_land: field("BOOLEAN", "cut at the coast", "is_land"),
  is_territorial: field("BOOLEAN", "with its waters", "is_territorial"),
};

export const IS_LAND = "is_land IS NOT FALSE";

export const OVERTURE_TABLES = {
  places: table({
    theme: "places",
    type: "place",
    meaning: "Businesses, landmarks and other points of interest, but for closed ones",
    fields: {
      ...named,
      category: text("such as coffee_shop", "taxonomy.primary", "categories.primary", "category"),
      categories: derived("VARCHAR[]", "the category and its ancestors, to include subtypes", {
        "taxonomy.hierarchy": "raw.taxonomy.hierarchy",
        "categories.primary": '[raw.categories."primary"]',
        category: "[raw.category]",
      }),
      alternate_categories: field(
        "VARCHAR[]",
        "other categories that also fit it",
        "taxonomy.alternates",
        "categories.alternate",
      ),
      basic_category: text("one of about 280 broad categories", "basic_category"),
      brand: text("the chain that it belongs to, if known", "brand.names.primary"),
      address: firstAddress("street address", "freeform"),
      locality: firstAddress("town", "locality"),
      postcode: firstAddress("postcode", "postcode"),
      region: firstAddress("state or province", "region"),
      country: firstAddress("ISO 3166 country code", "country"),
      confidence: field("DOUBLE", "0 to 1: how likely it is to exist", "confidence"),
      websites: field("VARCHAR[]", "web addresses", "websites"),
      phones: field("VARCHAR[]", "telephone numbers", "phones"),
      ...point,
    },
    // Most places have no status, so "open" cannot be required.
    keep: { operating_status: "coalesce(raw.operating_status NOT LIKE '%closed', true)" },
    source: {
      name: "Overture places",
      licence: "CDLA-Permissive-2.0 (rows from Foursquare: Apache-2.0; from AllThePlaces: CC0)",
      credit: "Overture Maps Foundation, overturemaps.org; Foursquare Labs, Inc.",
      note: "Places marked as closed are left out. Duplicates and misplaced points are common.",
    },
  }),
  /** Enough to tell which row groups hold a name, at a sixth of the bytes. */
  place_names: table({
    theme: "places",
    type: "place",
    meaning: "The names of places",
    fields: names,
    source: { name: "Overture places" },
  }),
  buildings: table({
    theme: "buildings",
    type: "building",
    meaning: "Building footprints",
    fields: {
      id,
      name,
      subtype: text("broad use, such as residential; often unknown", "subtype"),
      class: text("use, such as house or school; often unknown", "class"),
      height_m: field("DOUBLE", "metres; often unknown", "height"),
      floors: field("INTEGER", "storeys; often unknown", "num_floors"),
      ...shape,
    },
    source: openStreetMap("Overture buildings"),
  }),
  roads: table({
    ...segments,
    fields: {
      id,
      name,
      class: roadClass,
      subclass: text("link, sidewalk, driveway…", "subclass"),
      ...shape,
    },
  }),
  /** The same rows, with what routing needs of them. */
  road_network: table({
    ...segments,
    fields: {
      id,
      class: roadClass,
      connectors: json("where it meets other roads", "connectors"),
      access_restrictions: json("who may use it, and which way", "access_restrictions"),
      speed_limits: json("posted limits", "speed_limits"),
      prohibited_transitions: json("banned turns", "prohibited_transitions"),
      road_flags: json("bridge, tunnel, under construction…", "road_flags"),
      ...shape,
    },
  }),
  addresses: table({
    theme: "addresses",
    type: "address",
    meaning: "Address points, in some countries only",
    fields: {
      id,
      number: text("house number", "number"),
      street: text("street", "street"),
      unit: text("flat or suite", "unit"),
      postcode: text("postcode", "postcode"),
      locality: derived("VARCHAR", "town", {
        postal_city: "raw.postal_city",
        "address_levels.value": "raw.address_levels[-1].value",
      }),
      country,
      ...point,
    },
    source: {
      name: "Overture addresses",
      licence: "Varies by source: https://docs.overturemaps.org/attribution/",
      credit: "Overture Maps Foundation, overturemaps.org",
    },
  }),
  divisions: table({
    ...divisionAreas,
    fields: { ...division, ...shape },
    partOf: { table: "division_areas", where: IS_LAND },
  }),
  division_areas: table({ ...divisionAreas, fields: { ...division, ...extents, ...shape } }),
  /** The same rows without their outlines, which are nearly all of the bytes. */
  division_boxes: table({ ...divisionAreas, fields: { ...division, ...extents, ...box } }),
  division_points: table({
    theme: "divisions",
    type: "division",
    meaning: "The centres of divisions, most of which have no boundary",
    fields: { ...division, ...point },
    source: divisionAreas.source,
  }),
};

export type TableName = keyof typeof OVERTURE_TABLES;

/** Overture's kinds of division, from the largest down. */
export const LEVELS = [
  "country",
  "dependency",
  "macroregion",
  "region",
  "macrocounty",
  "county",
  "localadmin",
  "locality",
  "borough",
  "macrohood",
  "neighborhood",
  "microhood",
] as const;

export type Level = (typeof LEVELS)[number];
