import { CITY_CSV, PARISHES, shopsPerKm2 } from "../../../support/lakeby.ts";
import { about, table } from "../../checks.ts";
import { call, query, search } from "../../reference.ts";

const bottom = PARISHES.toSorted((a, b) => shopsPerKm2(a) - shopsPerKm2(b)).slice(0, 5);

export default {
  files: { "city.csv": CITY_CSV },
  turns: [
    {
      say: "Count the supermarkets in each parish of this city",
      expect: [table(PARISHES.map(({ name, shops }) => [name, shops]))],
      reference: [
        [
          call("fetch_features", { type: "divisions", level: "localadmin", area: "@state:city" }),
          search("supermarkets", "@state:city"),
        ],
        [call("join_table", { table: "@state:places_1", boundaries: "@state:localadmin" })],
        "Parish F has the most.",
      ],
    },
    {
      say: "Per km²",
      expect: [table(PARISHES.map((parish) => [parish.name, about(shopsPerKm2(parish))]))],
      reference: [
        query("SELECT name, row_count / area_m2(geometry) * 1e6 AS per_km2 FROM joined_1"),
        "Parish A leads.",
      ],
    },
    {
      say: "Bottom five",
      expect: [table(bottom.map(({ name }) => name))],
      reference: [query("FROM rows_1 ORDER BY per_km2 LIMIT 5"), "Parish B has none."],
    },
  ],
};
