import { box, collection, feature } from "../files.ts";

/** `[name, box, GDP in million euro by year]`. Utrecht was NL31 until the edition of 2024. */
const REGIONS = {
  EU28: ["European Union", null, { 2021: 15e6, 2023: 17e6 }],
  DE11: ["Stuttgart", [8.8, 48.5, 10.4, 49.8], { 2021: 226000, 2023: 259000, 2024: 265000 }],
  EL30: ["Attiki", [23.2, 37.6, 24.1, 38.4], { 2021: 87000, 2023: 109000 }],
  NL31: ["Utrecht (NUTS 2021)", [4.8, 51.9, 5.6, 52.3], { 2021: 80000 }],
  NL35: ["Utrecht", [4.8, 51.85, 5.6, 52.3], { 2023: 99000 }],
  NLZZ: ["Extra-Regio NUTS 2", null, { 2021: 2000, 2023: 3000 }],
};
const YEARS = ["2021", "2022", "2023", "2024"];
const UNITS = { MIO_EUR: ["Million euro", 1], EUR_HAB: ["Euro per inhabitant", 0.25] };

export function nutsFiles() {
  const without = (code) =>
    collection(
      Object.entries(REGIONS).flatMap(([NUTS_ID, [, edges]]) =>
        edges && NUTS_ID !== code ? feature(box(...edges), { NUTS_ID }) : [],
      ),
    );
  const title = '"    Gross domestic product (GDP) by NUTS 2 region"\t"nama_10r_2gdp"\t"dataset"';
  return {
    "NUTS_RG_10M_2024_4326_LEVL_2.geojson": without("NL31"),
    "NUTS_RG_10M_2021_4326_LEVL_2.geojson": without("NL35"),
    txt: [
      '"title"\t"code"\t"type"',
      '"  Nights in hotels"\t"tour"\t"folder"',
      '"    Nights spent in hotels by NUTS 2 region"\t"tour_occ_nin2"\t"dataset"',
      title,
      title,
    ].join("\r\n"),
  };
}

export function eurostat({ pathname, searchParams: query }) {
  if (!pathname.endsWith("/statistics/1.0/data/nama_10r_2gdp")) return undefined;
  const units = Object.keys(UNITS).filter((unit) => (query.get("unit") ?? unit) === unit);
  const years = query.has("time")
    ? YEARS.filter((year) => year === query.get("time"))
    : YEARS.slice(-query.get("lastTimePeriod"));
  const codes = Object.keys(REGIONS);
  const cells = units.flatMap((unit) =>
    codes.flatMap((code) => years.map((year) => [REGIONS[code][2][year] * UNITS[unit][1], code])),
  );
  const sparse = (cellOf) =>
    Object.fromEntries(
      cells.flatMap((cell, at) => (cell[0] && cellOf(cell) ? [[at, cellOf(cell)]] : [])),
    );
  const dimension = (keys, labelOf) => ({
    category: {
      index: Object.fromEntries(keys.map((key, at) => [key, at])),
      label: Object.fromEntries(keys.map((key) => [key, labelOf(key)])),
    },
  });
  return Response.json({
    label: "Gross domestic product (GDP) by NUTS 2 region",
    updated: "2026-02-10T11:00:00+0100",
    id: ["freq", "unit", "geo", "time"],
    size: [1, units.length, codes.length, years.length],
    value: sparse(([value]) => value),
    status: sparse(([, code]) => code === "EL30" && "p"),
    dimension: {
      freq: dimension(["A"], () => "Annual"),
      unit: dimension(units, (unit) => UNITS[unit][0]),
      geo: dimension(codes, (code) => REGIONS[code][0]),
      time: dimension(years, String),
    },
  });
}
