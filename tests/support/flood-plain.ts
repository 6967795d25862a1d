import { box, polygon } from "./files.ts";
import { boxWkt, overtureFile } from "./overture-files.ts";

/** Thousandths of a degree east and north of a corner in Manhattan. */
const at = (east, north) => [-74 + east / 1000, 40.7 + north / 1000];
const NEIGHBOURHOODS = { West: [0, 10], Middle: [10, 14], East: [14, 30] };
/** A bow tie, whose halves meet at 10, 5, and a square. */
export const FLOOD_ZONES = [
  polygon(at(0, 0), at(20, 10), at(20, 0), at(0, 10)),
  box(...at(24, 0), ...at(28, 4)),
];
export const FLOODED = {
  West: [
    [2, 5],
    [3, 3],
    [5, 5],
  ],
  East: [
    [18, 5],
    [26, 2],
  ],
};
const DRY = [
  [10.5, 9],
  [11, 1],
  [22, 5],
];

/** For the fake Overture. */
export async function floodPlainFiles() {
  const buildings = [...Object.values(FLOODED).flat(), ...DRY].map(([east, north]) => ({
    geometry: boxWkt([...at(east, north), ...at(east + 0.1, north + 0.1)]),
  }));
  const divisions = Object.entries(NEIGHBOURHOODS).map(([name, [west, east]]) => ({
    names: { primary: name },
    subtype: "neighborhood",
    geometry: boxWkt([...at(west, -5), ...at(east, 15)]),
  }));
  return {
    building: [await overtureFile("building", buildings)],
    division_area: [await overtureFile("division_area", divisions)],
  };
}
