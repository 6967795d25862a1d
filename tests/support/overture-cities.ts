import { boxWkt, overtureFile } from "./overture-files.ts";
import { place } from "./places-fixture.ts";

// Cities as Overture files them, with invented square outlines of about their real areas.

const square = ([x, y], km2) => {
  const half = Math.sqrt(km2) / 2 / 111.2;
  const width = half / Math.cos((y * Math.PI) / 180);
  return boxWkt([x - width, y - half, x + width, y + half]);
};
const area = (name, subtype, geometry, more) => ({
  names: { primary: name },
  subtype,
  geometry,
  is_land: true,
  is_territorial: true,
  ...more,
});

const [BERLIN, TOKYO, NEW_YORK] = [
  [13.41, 52.52],
  [139.69, 35.69],
  [-74.01, 40.71],
];
const [SYDNEY, MELBOURNE] = [
  [151.21, -33.87],
  [144.96, -37.81],
];
/** Its land ends at 24.96° east, and its waters at 25.1°. */
export const HELSINKI = { land: [24.8, 60.1, 24.96, 60.3], quay: [24.97, 60.17] };

export async function cityFiles() {
  const helsinki = { division_id: "helsinki", country: "FI" };
  const areas = [
    area("Berlin", "region", square(BERLIN, 890)),
    area("Mitte", "locality", square(BERLIN, 40)),
    area("東京都", "region", square(TOKYO, 2200), {
      names: { primary: "東京都", common: { en: "Tokyo" } },
    }),
    area("New York", "region", square(NEW_YORK, 122_000)),
    area("Sydney", "locality", square(SYDNEY, 26)),
    area("City of Melbourne", "locality", square(MELBOURNE, 37)),
    area("Greater Melbourne", "county", square(MELBOURNE, 2500)),
    area("Helsinki", "locality", boxWkt(HELSINKI.land), { ...helsinki, is_territorial: false }),
    area("Helsinki", "locality", boxWkt([24.8, 60.1, 25.1, 60.3]), { ...helsinki, is_land: false }),
  ];
  const places = [
    place("Inland Cafe", "cafe", [24.9, 60.2], { phones: ["+358 9 123456"] }),
    place("Quay Cafe", "cafe", HELSINKI.quay),
    place("Island Cafe", "cafe", [25.2, 60.2]),
    place("Bakery and Cafe", "bakery", [24.9, 60.21], {
      taxonomy: { primary: "bakery", hierarchy: ["bakery"], alternates: ["cafe"] },
    }),
    place("Unlabelled Door", undefined, [24.9, 60.22]),
    place("Unlabelled Gate", undefined, [24.9, 60.23]),
  ];
  const withIds = (rows) => rows.map((row, at) => ({ id: `city-${at}`, ...row }));
  return {
    division_area: await overtureFile("division_area", withIds(areas)),
    place: await overtureFile("place", withIds(places)),
  };
}
