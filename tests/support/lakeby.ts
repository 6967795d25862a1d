import { boxWkt, overtureFile, travel } from "./overture-files.ts";
import { place } from "./places-fixture.ts";

// An invented city at 60° north, where a degree of longitude is half a degree of latitude.
const CITY = [10, 60, 10.12, 60.06];
const range = (length) => Array.from({ length }, (_, index) => index);
/** Spread evenly and repeatably, a little inside the city. */
const scattered = (index) => [
  10.002 + ((index * 0.754877) % 1) * 0.116,
  60.002 + ((index * 0.56984) % 1) * 0.056,
];
export const GYMS = range(70).map(scattered);
export const SPORTS_SHOPS = range(15).map((index) => scattered(index + 500));
/** Strips from west to east, of growing width, each with a known number of supermarkets. */
const EDGES = [0, 4, 12, 24, 40, 60, 86, 120].map((thousandths) => 10 + thousandths / 1000);
export const PARISHES = [3, 0, 5, 2, 0, 7, 4].map((shops, at) => ({
  name: `Parish ${"ABCDEFG"[at]}`,
  shops,
  box: [EDGES[at], 60, EDGES[at + 1], 60.06],
}));
/** Thirty pairs, 2 km apart, far from each other. Each store has a rival a known way north. */
export const STORES = range(60).map((index) => {
  const pair = Math.floor(index / 2);
  const first = [-110 + (pair % 6) * 3, 35 + Math.floor(pair / 6) * 2];
  return {
    name: `Store ${index}`,
    at: travel(first, (index % 2) * 2000, 90),
    rival: 200 + index * 10,
  };
});
/** Beside a street that runs east along 59° north. */
export const CAFES = [20, 60, 90, 130, 400].map((meters, at) => ({
  name: `Cafe ${meters}`,
  at: travel([11.002 + at * 0.003, 59], meters, 0),
}));

export const CITY_CSV = `name,wkt\nLakeby,"${boxWkt(CITY)}"\n`;
export const STORES_CSV = ["name,lon,lat", ...STORES.map(({ name, at }) => [name, ...at])].join(
  "\n",
);
export const STREET = {
  type: "LineString",
  coordinates: [
    [11, 59],
    [11.02, 59],
  ],
};

/** At 60.03° north, a degree is 55.750 km eastward and 111.413 km northward. */
export const shopsPerKm2 = ({ shops, box }) => shops / ((box[2] - box[0]) * 55.75 * 0.06 * 111.413);

/** The lens that two circles of 2 km share when their centres are 2 km apart. */
const LENS_KM2 = 2 ** 2 * ((2 * Math.PI) / 3 - Math.sqrt(3) / 2);
export const CATCHMENTS = {
  km2: 30 * (2 * Math.PI * 2 ** 2 - LENS_KM2),
  overlapKm2: 30 * LENS_KM2,
};

/** For the fake Overture. */
export async function lakebyFiles() {
  const places = [
    ...GYMS.map((at, index) => place(`Gym ${index}`, "gym", at)),
    ...SPORTS_SHOPS.map((at, index) => place(`Kit ${index}`, "sporting_goods_store", at)),
    ...PARISHES.flatMap(({ name, shops, box }) =>
      range(shops).map((at) =>
        place(`${name} market ${at}`, "grocery_store", [box[0] + 0.002, 60.005 + at * 0.007]),
      ),
    ),
    ...STORES.map(({ name, at, rival }) =>
      place(`Rival of ${name}`, "grocery_store", travel(at, rival, 0)),
    ),
    ...CAFES.map(({ name, at }) => place(name, "cafe", at)),
  ];
  const parishes = PARISHES.map(({ name, box }) => ({
    geometry: boxWkt(box),
    names: { primary: name },
    subtype: "localadmin",
    country: "NO",
  }));
  return {
    place: [await overtureFile("place", places)],
    division_area: [await overtureFile("division_area", parishes)],
  };
}
