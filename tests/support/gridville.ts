import { boxWkt, overtureFile, pointWkt } from "./overture-files.ts";
import { place } from "./places-fixture.ts";
import { makePopulation } from "./rasters.ts";
import { streetPlan } from "./streets.ts";

// An invented town of 4 by 4 km, on a grid of 100 m blocks that runs on past its edge. So every
// way is as long as its metres east plus its metres north, and 15 minutes' walk is 1,250 m of them.
// A river runs down its west side, with one bridge, 1 km south of the town.

const plan = streetPlan([-98, 38]);
const SIDE = 4000;
export const WALK_METRES_PER_MINUTE = 5000 / 60;

/** From metres east and north of the town's south-west corner, and back. */
export const { at: inGridville, metresOf: gridvilleMetres } = plan;
const boxAt = ([west, south, east, north]) => [
  ...plan.at([west, south]),
  ...plan.at([east, north]),
];
export const GRIDVILLE = { name: "Gridville", box: boxAt([0, 0, SIDE, SIDE]) };

export const PHARMACIES = {
  "Central Pharmacy": [1500, 2000],
  /** Outside the town, but in reach of its east side. */
  "Eastgate Drugs": [4500, 2000],
  /** 300 m from the town as the crow flies, and 5 km by the bridge. */
  "Over the Water Chemist": [-300, 3500],
};

/** The town's quarters, with their people to a km². */
export const QUARTERS = [
  { name: "Southwest", metres: [0, 0, 2000, 2000], density: 1000 },
  { name: "Southeast", metres: [2000, 0, SIDE, 2000], density: 2000 },
  { name: "Northwest", metres: [0, 2000, 2000, SIDE], density: 500 },
  { name: "Northeast", metres: [2000, 2000, SIDE, SIDE], density: 4000 },
];

export const quarterAt = ([x, y]) =>
  QUARTERS.find(({ metres: [w, s, e, n] }) => x >= w && x < e && y >= s && y < n);

/** Between two junctions, or as near as makes no difference. */
export function streetMetres([x1, y1], [x2, y2]) {
  const isCrossing = x1 < -150 !== x2 < -150;
  const northward = isCrossing ? Math.abs(y1 + 1000) + Math.abs(y2 + 1000) : Math.abs(y1 - y2);
  return Math.abs(x1 - x2) + northward;
}

/** The townspeople whose place in metres passes a test, counted on a lattice of 20 m. */
export function peopleWhere(test) {
  let people = 0;
  for (let x = 7; x < SIDE; x += 20)
    for (let y = 10; y < SIDE; y += 20)
      if (test([x, y])) people += quarterAt([x, y]).density / 2500;
  return people;
}

export const isLeftOut = (home, minutes = 15, sites = Object.values(PHARMACIES)) =>
  sites.every((site) => streetMetres(home, site) > minutes * WALK_METRES_PER_MINUTE);

export const gridvilleRoads = () => [
  ...plan.grid([-100, -2000, 6000, 6000]),
  ...plan.grid([-2000, -2000, -200, 6000]),
  plan.road(
    [
      [-200, -1000],
      [-100, -1000],
    ],
    { road_flags: [{ values: ["is_bridge"] }] },
  ),
];

/** For the fake Overture. */
export async function gridvilleFiles() {
  const places = Object.entries(PHARMACIES).map(([name, at]) =>
    place(name, "pharmacy", plan.at(at)),
  );
  const division = (name, subtype, box) => ({
    names: { primary: name },
    subtype,
    geometry: boxWkt(box),
    country: "US",
    region: "US-KS",
    is_land: true,
  });
  const divisions = [
    division(GRIDVILLE.name, "locality", GRIDVILLE.box),
    ...QUARTERS.map(({ name, metres }) => division(name, "neighborhood", boxAt(metres))),
  ];
  const centre = { ...divisions[0], geometry: pointWkt(plan.at([2000, 2000])) };
  return {
    segment: [await overtureFile("segment", gridvilleRoads())],
    place: [await overtureFile("place", places)],
    division: [await overtureFile("division", [centre])],
    division_area: [await overtureFile("division_area", divisions)],
  };
}

/** A GeoTIFF for POPULATION_URL. Beyond the town, each quarter's density goes on. */
export function gridvillePopulation() {
  const [across, up] = plan.metresOf(plan.at([0, 0]).map((degrees) => degrees + 3 / 3600));
  // A cell on the line between two quarters has its share of each.
  const shareOn = (side, middle, size) =>
    Math.min(1, Math.max(0, 0.5 + ((side > 0 ? 1 : -1) * (middle - SIDE / 2)) / size));
  return makePopulation([-98.05, 37.95, -97.9, 38.1], (...centre) => {
    const [x, y] = plan.metresOf(centre);
    const densities = QUARTERS.map(
      ({ metres: [west, south], density }) =>
        density * shareOn(west, x, across) * shareOn(south, y, up),
    );
    return (densities.reduce((sum, density) => sum + density) * across * up) / 1e6;
  });
}
