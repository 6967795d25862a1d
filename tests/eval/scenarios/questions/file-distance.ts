import { DEPOTS } from "../../../support/files.ts";
import { about, figure } from "../../checks.ts";
import { query } from "../../reference.ts";

// At 38.7° north, a degree is 86,990 m eastward and 111,010 m northward.
const meters = Math.hypot(0.076 * 86_990, 0.015 * 111_010);

export default {
  files: { "depots.csv": DEPOTS },
  turns: [
    {
      say: "How many metres is the Alfama depot from the Belém depot?",
      expect: [figure(about(meters), /\d ?k?m\b|met/i)],
      reference: [
        query(
          "SELECT distance_m(a.geometry, b.geometry) AS meters FROM depots a, depots b WHERE a.name = 'Alfama' AND b.name = 'Belém'",
        ),
        "About {{6,820 m | meters FROM rows_1}}.",
      ],
    },
  ],
};
