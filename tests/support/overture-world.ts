import { boxWkt, overtureFile, pointWkt, travel } from "./overture-files.ts";
import { MUSEUM, PLACES, place, placesAround } from "./places-fixture.ts";

// A small invented world in Overture's schemas, for the fake catalogue and bucket.

export const SPRINGFIELD = { at: [-89.64371, 39.80172], box: [-89.75, 39.7, -89.55, 39.88] };
export const LISBON = { at: [-9.13333, 38.71667], box: [-9.23, 38.69, -9.09, 38.8] };
export const FIJI = [179.99, -16.8];
const GROUP_ROWS = 2048;

/** The rows, and enough offices on the same spot to fill a row group of their own. */
export function asGroup(rows, at) {
  const offices = Array.from({ length: GROUP_ROWS - rows.length }, (_, n) =>
    place(`Office ${n}`, "corporate_office", travel(at, n % 50, n), {
      sources: [
        {
          record_id:
            (Math.sin(n + at[0]) * 1e16).toString(36).repeat(3) + Math.tan(n) + Math.cos(n),
        },
      ],
    }),
  );
  return [...rows, ...offices];
}

const division = (name, subtype, geometry, more) => ({
  names: { primary: name },
  subtype,
  geometry,
  is_land: true,
  ...more,
});
const address = (number, street, at, more) => ({
  number: String(number),
  street,
  geometry: pointWkt(at),
  postcode: "62701",
  address_levels: [{ value: "IL" }, { value: "SPRINGFIELD" }],
  ...more,
});

/** Number n stands 10 n metres north of the centre. */
export const onMainStreet = (number) => travel(SPRINGFIELD.at, number * 10, 0);

export async function worldFiles() {
  const [x, y] = MUSEUM.at;
  const square = (east, size = 0.0002) => boxWkt([x + east, y, x + east + size, y + size]);
  const inPortugal = { country: "PT" };
  const files = {
    place: [
      [
        ...asGroup(PLACES, [-122.42, 37.76]),
        ...[0, 1, 2, 3].flatMap((n) => asGroup([], [-122.44 + n * 0.005, 37.75])),
        ...asGroup(
          placesAround(SPRINGFIELD.at, [
            ["Walgreens North", "pharmacy", 1000, { brand: "Walgreens" }],
            ["Walgreens South", "pharmacy", 3000, { brand: "Walgreens" }],
            ["CVS", "pharmacy", 5000, { brand: "CVS" }],
            ["Corner Drugs", "pharmacy", 7000],
            ["Beyond the Limits", "pharmacy", 15_000],
          ]),
          SPRINGFIELD.at,
        ),
      ],
      placesAround(LISBON.at, [
        ["A Brasileira", "cafe", 800],
        ["Golden Gate Bridge Bar", "bar", 900],
        ["Chamonix-Mont-Blanc", "bar", 950],
      ]),
      placesAround(FIJI, [["West Cafe", "cafe", 3000, { bearing: 270 }]]),
      placesAround(FIJI, [["East Cafe", "cafe", 4000, { bearing: 90 }]]),
    ],
    division_area: [
      [
        division("Springfield", "locality", boxWkt(SPRINGFIELD.box), {
          country: "US",
          region: "US-IL",
        }),
        division("Springfield", "locality", boxWkt([-90, 39, -89, 40]), { is_land: false }),
        division("Sangamon County", "county", boxWkt([-89.99, 39.52, -89.22, 39.98])),
      ],
      [
        division("Lisboa", "locality", boxWkt(LISBON.box), {
          ...inPortugal,
          names: { primary: "Lisboa", common: { en: "Lisbon", ru: "Лиссабон" } },
        }),
        division("Alfama", "neighborhood", boxWkt([-9.135, 38.69, -9.09, 38.715]), inPortugal),
        division("Belém", "neighborhood", boxWkt([-9.23, 38.69, -9.19, 38.71]), inPortugal),
        division("Algés", "neighborhood", boxWkt([-9.26, 38.69, -9.23, 38.71]), inPortugal),
      ],
      [division("Elsewhere", "country", boxWkt([-170, 30, 20, 60]), { country: "ZZ" })],
    ],
    division: [
      [
        division("Chiado", "neighborhood", pointWkt([-9.142, 38.711]), inPortugal),
        division("Lapa", "neighborhood", pointWkt([-9.162, 38.71]), inPortugal),
      ],
    ],
    building: [
      [
        { names: { primary: "Inside" }, geometry: square(0), height: 30.5 },
        // 250 m is 0.002845 degrees of longitude here.
        { names: { primary: "On the edge" }, geometry: square(0.0028) },
        {
          names: { primary: "In the box's corner" },
          geometry: boxWkt([x + 0.0026, y + 0.002, x + 0.0028, y + 0.0022]),
        },
      ],
    ],
    segment: [
      [
        {
          names: { primary: "Through Road" },
          subtype: "road",
          class: "primary",
          geometry: `LINESTRING (${x - 0.01} ${y}, ${x + 0.01} ${y})`,
        },
        {
          names: { primary: "Railway" },
          subtype: "rail",
          geometry: `LINESTRING (${x} ${y}, ${x + 0.01} ${y})`,
        },
      ],
    ],
    address: [
      [
        ...Array.from({ length: 200 }, (_, n) =>
          address(n + 1, "NORTH MAIN STREET", onMainStreet(n + 1)),
        ),
        address(12, "WASHINGTON AVENUE", travel(SPRINGFIELD.at, 500, 90)),
        address(7, "OAK LANE", travel(SPRINGFIELD.at, 2000, 90), { postcode: "62703" }),
        address(7, "OAK LANE", travel(SPRINGFIELD.at, 2000, 270), { postcode: "62704" }),
      ],
    ],
  };
  const written = {};
  for (const [type, each] of Object.entries(files)) {
    written[type] = [];
    for (const [at, rows] of each.entries())
      written[type].push(
        await overtureFile(
          type,
          rows.map((row, n) => ({ id: `${type}-${at}-${n}`, ...row })),
        ),
      );
  }
  return written;
}
