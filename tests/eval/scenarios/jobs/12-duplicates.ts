import { MUSEUM } from "../../../support/places-fixture.ts";
import { figure, names } from "../../checks.ts";
import { around, find, query } from "../../reference.ts";
import { placesNear } from "../../world.ts";

export default {
  turns: [
    {
      say: `How many hospitals are within 250 m of the ${MUSEUM.name}?`,
      expect: [figure(placesNear(MUSEUM.at, 250, ["hospital"]).length, /hospital|place/i)],
      reference: [
        [find(MUSEUM.name), ...around(0.25, "hospitals")],
        "There are {{5 | count(*) FROM places_1}}.",
      ],
    },
    {
      say: "That looks high. Show the duplicates",
      expect: [names("ST BRENDANS HOSPITAL", "Hospital Emergency")],
      reference: [
        query("FROM places_1 WHERE duplicate_of IS NOT NULL"),
        "ST BRENDANS HOSPITAL and St. Brendan's Hospital Emergency.",
      ],
    },
    {
      say: "Recount without the duplicates",
      expect: [figure(3, /hospital|place/i)],
      reference: [
        query("FROM places_1 WHERE duplicate_of IS NULL"),
        "That leaves {{3 | count(*) FROM rows_2}}.",
      ],
    },
  ],
};
