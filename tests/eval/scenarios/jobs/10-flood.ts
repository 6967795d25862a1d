import proj4 from "proj4";
import { collection, feature } from "../../../support/files.ts";
import { FLOOD_ZONES, FLOODED } from "../../../support/flood-plain.ts";
import { figure, table } from "../../checks.ts";
import { call } from "../../reference.ts";

const LONG_ISLAND_FEET =
  "+proj=lcc +lat_0=40.1666666666667 +lon_0=-74 +lat_1=41.0333333333333 +lat_2=40.6666666666667 +x_0=300000 +datum=NAD83 +units=us-ft";
const zones = FLOOD_ZONES.map(({ type, coordinates: [ring] }) =>
  feature({ type, coordinates: [ring.map((corner) => proj4(LONG_ISLAND_FEET, corner))] }),
);

export default {
  files: {
    "flood.geojson": collection(zones, {
      crs: { type: "name", properties: { name: "EPSG:2263" } },
    }),
  },
  turns: [
    {
      say: "How many buildings are inside these flood zones?",
      expect: [figure(Object.values(FLOODED).flat().length, /building/i)],
      reference: [
        [call("fetch_features", { type: "buildings", area: "@state:flood" })],
        "There are {{5 | count(*) FROM buildings}}.",
      ],
    },
    {
      say: "Count them by neighbourhood",
      expect: [
        table(
          [
            ["West", FLOODED.West.length],
            ["East", FLOODED.East.length],
          ],
          { others: true },
        ),
      ],
      reference: [
        [call("join_table", { table: "@state:features", boundaries: "neighborhood" })],
        "West has the most.",
      ],
    },
  ],
};
