import { CATCHMENTS, STORES, STORES_CSV } from "../../../support/lakeby.ts";
import { about, figure, table } from "../../checks.ts";
import { around, query } from "../../reference.ts";

const nearest = `SELECT s.name, min(distance_m(s.geometry, p.geometry)) AS meters
  FROM stores s JOIN places_1 p ON within_m(s.geometry, p.geometry, 5000) GROUP BY ALL`;

export default {
  heldOut: true,
  files: { "stores.csv": STORES_CSV },
  turns: [
    {
      say: "For each of my stores, which is the nearest supermarket within 5 km, and how many metres away?",
      expect: [table(STORES.map(({ name, rival }) => [name, about(rival)]))],
      reference: [
        [...around(5, "supermarket", "@state:stores"), ...query(nearest)],
        "Each store has a rival.",
      ],
    },
    {
      say: "How many km² do the stores' 2 km catchments cover, counting overlap once?",
      expect: [figure(about(CATCHMENTS.km2), /km|square/i)],
      reference: [
        query("SELECT area_m2(ST_Union_Agg(buffer_m(geometry, 2000))) / 1e6 AS km2 FROM stores"),
        "They cover {{606 km² | km2 FROM rows_2}}.",
      ],
    },
  ],
};
