import { box, collection, feature, zip } from "../files.ts";

export const CENSUS_KEY = "0123456789abcdef";

const CONTROLLED = -555555555;
const NONE = [-666666666, -222222222];

const LINES = [
  ["B01003_001", 0, "Total", "Total Population"],
  ["B19013_001", 0, "Median household income", "Median Household Income"],
  ["B25070_001", 0, "Total:", "Gross Rent as a Percentage of Household Income"],
  ["B25070_010", 1, "50.0 percent or more", "Gross Rent as a Percentage of Household Income"],
];

/** `[GEO_ID, name, box, …[estimate, margin] for each line]`, in the files' order. */
// biome-ignore format: a table
export const AREAS = [
  ["0100000US", "United States", [-125, 25, -67, 49], [334900000, CONTROLLED], [80700, 140], [44000000, 90000], [11000000, 40000]],
  ["0400000US09", "Connecticut", [-73.7, 41, -71.8, 42], [3620000, CONTROLLED], [95000, 700], [480000, 5000], [120000, 3000]],
  ["0400000US10", "Delaware", [-75.8, 38.4, -75, 39.9], [1020000, CONTROLLED], [84900, 1200], [110000, 2500], [26000, 1500]],
  ["04000A0US10", "Delaware -- In metropolitan area", null, [1, 1], [1, 1], [1, 1], [1, 1]],
  ["0500000US09110", "Capitol Planning Region, Connecticut", [-73, 41.5, -72.2, 42], [980000, CONTROLLED], [93000, 1300], [130000, 2400], [33000, 1600]],
  ["0500000US10001", "Kent County, Delaware", [-75.8, 38.9, -75.3, 39.3], [187000, CONTROLLED], [74400, 2600], [19000, 900], [4700, 600]],
  ["0500000US10003", "New Castle County, Delaware", [-75.8, 39.3, -75.4, 39.9], [577000, CONTROLLED], [91200, 1700], [71000, 2000], [17000, 1200]],
  ["0500000US10005", "Sussex County, Delaware", [-75.8, 38.4, -75, 38.9], [256000, CONTROLLED], [81500, 2100], [20000, 1200], [4300, 500]],
  ["1400000US10001040100", "Census Tract 401, Kent County, Delaware", [-75.8, 39, -75.6, 39.2], [6000, 300], [61000, 9000], [400, 90], [100, 60]],
  ["1400000US10001040200", "Census Tract 402, Kent County, Delaware", [-75.6, 39, -75.4, 39.2], [4000, 400], [250001, -333333333], [300, 120], [0, 13]],
  ["1400000US10001990000", "Census Tract 9900, Kent County, Delaware", null, [0, 13], NONE, [0, 13], [0, 13]],
  ["1400000US10003000200", "Census Tract 2, New Castle County, Delaware", [-75.6, 39.7, -75.5, 39.8], [5000, 500], [-999999999, -999999999], [900, 150], [250, 80]],
  ["1500000US100010401001", "Block Group 1, Census Tract 401, Kent County, Delaware", [-75.8, 39, -75.7, 39.2], [2500, 280], [58000, 12000], [150, 70], [40, 19]],
  ["1600000US1021200", "Dover city, Delaware", [-75.6, 39.1, -75.45, 39.2], [39900, 40], [60200, 4000], [7500, 500], [2100, 350]],
  ["1600000US1077580", "Wilmington city, Delaware", [-75.6, 39.7, -75.5, 39.78], [71700, 50], [58600, 3000], [16000, 800], [4400, 500]],
  ["860Z200US06103", "ZCTA5 06103", [-72.69, 41.76, -72.66, 41.78], [3000, 400], [78000, 9000], [1900, 200], [300, 90]],
  ["860Z200US19901", "ZCTA5 19901", [-75.55, 39.1, -75.4, 39.25], [36000, 1200], [64000, 4000], [5000, 450], [1300, 280]],
];

const LEVELS = {
  "0100000US": ["us", "us_nation_5m", []],
  "0400000US": ["state", "us_state_500k", [["state", 2]]],
  "0500000US": [
    "county",
    "us_county_500k",
    [
      ["state", 2],
      ["county", 3],
    ],
  ],
  "1400000US": [
    "tract",
    "10_tract_500k",
    [
      ["state", 2],
      ["county", 3],
      ["tract", 6],
    ],
  ],
  "1500000US": [
    "block group",
    "10_bg_500k",
    [
      ["state", 2],
      ["county", 3],
      ["tract", 6],
      ["block group", 1],
    ],
  ],
  "1600000US": [
    "place",
    "10_place_500k",
    [
      ["state", 2],
      ["place", 5],
    ],
  ],
  "860Z200US": ["zip code tabulation area", "us_zcta520_500k", [["zip code tabulation area", 5]]],
};

const lines = (rows) => `${rows.map((row) => row.join("|")).join("\n")}\n`;
const areasAt = (prefix) => AREAS.filter(([id]) => id.startsWith(prefix));

/** The summary files of 2021 and 2024, which are alike, and the boundaries of 2024. */
export async function censusFiles() {
  const files = {};
  for (const year of [2021, 2024]) {
    for (const table of new Set(LINES.map(([code]) => code.slice(0, 6)))) {
      const own = LINES.flatMap(([code], at) => (code.startsWith(table) ? [[code, at]] : []));
      files[`acsdt5y${year}-${table.toLowerCase()}.dat`] = lines([
        ["GEO_ID", ...own.flatMap(([code]) => [code.replace("_", "_E"), code.replace("_", "_M")])],
        ...AREAS.map(([id, , , ...figures]) => [id, ...own.flatMap(([, at]) => figures[at])]),
      ]);
    }
    files[`Geos${year}5YR.txt`] = lines([
      ["FILEID", "GEO_ID", "NAME", "TL_GEO_ID"],
      ...AREAS.map(([id, name]) => ["ACSSF", id, name, id.slice(9)]),
    ]);
    files[`ACS${year}5YR_Table_Shells.txt`] = lines([
      ["Table ID", "Line", "Indent", "Unique ID", "Label", "Title", "Universe", "Type"],
      ...LINES.map(([code, indent, label, title]) => [
        code.slice(0, 6),
        "1.0",
        indent,
        code,
        label,
        title,
        "",
        "int",
      ]),
    ]);
  }
  for (const [prefix, [, file]] of Object.entries(LEVELS)) {
    const [year, key] = file.includes("zcta") ? [2020, "GEOID20"] : [2024, "GEOID"];
    const shapes = areasAt(prefix).flatMap(([id, , edges]) =>
      edges ? feature(box(...edges), { [key]: id.slice(9) || "US" }) : [],
    );
    // The Bureau's archives hold shapefiles, which take a process each to read.
    files[`cb_${year}_${file}.zip`] = await zip({ "areas.geojson": collection(shapes) });
  }
  return files;
}

/** The API, for 2019 and 2024. */
export function census({ pathname, searchParams: query }) {
  const [, group] =
    /^\/data\/(?:2019|2024)\/acs\/acs5(?:\/groups\/(\w+)\.json)?$/.exec(pathname) ?? [];
  if (group) {
    const variables = LINES.filter(([code]) => code.startsWith(group)).map(
      ([code, , label, concept]) => [
        `${code}E`,
        { label: `Estimate!!${label}`, concept: concept.toUpperCase() },
      ],
    );
    return Response.json({ variables: Object.fromEntries(variables) });
  }
  if (!/^\/data\/(2019|2024)\/acs\/acs5$/.test(pathname)) return undefined;
  if (query.get("key") !== CENSUS_KEY) return new Response("<html>Invalid Key</html>");
  const [, ...variables] = query.get("get").split(",");
  const [prefix, [level, , parts]] = Object.entries(LEVELS).find(
    ([, [name]]) => query.get("for") === `${name}:*`,
  );
  const [, state = ""] = /state:(\d\d)/.exec(query.get("in") ?? "") ?? [];
  if (!state && /tract|block/.test(level))
    return new Response("error: unknown/unsupported geography hierarchy", { status: 400 });
  const rows = areasAt(prefix + state).map(([id, name, , ...figures]) => {
    const cellOf = (variable) =>
      String(
        figures[LINES.findIndex(([code]) => variable.startsWith(code))][
          variable.endsWith("E") ? 0 : 1
        ],
      );
    const rest = [...id.slice(9)];
    return [
      name,
      ...variables.map(cellOf),
      ...parts.map(([, digits]) => rest.splice(0, digits).join("")),
    ];
  });
  if (rows.length === 0) return new Response(null, { status: 204 });
  return Response.json([["NAME", ...variables, ...parts.map(([name]) => name)], ...rows]);
}
