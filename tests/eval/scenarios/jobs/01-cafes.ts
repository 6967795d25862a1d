import { FERRY_BUILDING } from "../../../support/places-fixture.ts";
import { figure, table } from "../../checks.ts";
import { around, find, query } from "../../reference.ts";
import { CAFE, placesNear } from "../../world.ts";

const within = (meters) => placesNear(FERRY_BUILDING.at, meters, CAFE);
const independent = within(500).filter(({ brand }) => !brand);

export default {
  turns: [
    {
      say: "How many cafes are within 1 km of the Ferry Building in San Francisco?",
      expect: [figure(within(1000).length, /caf|coffee|place/i)],
      reference: [
        [find("Ferry Building", "San Francisco"), ...around(1, "cafes")],
        "There are {{7 | count(*) FROM places_1}}, counting coffee shops.",
      ],
    },
    {
      say: "Make it 500 m",
      expect: [figure(within(500).length, /caf|coffee|place/i)],
      reference: [around(0.5, "cafes"), "There are {{5 | count(*) FROM places_2}}."],
    },
    {
      say: "Drop the chains",
      expect: [
        figure(independent.length, /caf|coffee|place/i),
        table(independent.map(({ name }) => name)),
      ],
      reference: [
        query("FROM places_2 WHERE brand IS NULL"),
        "That leaves {{3 | count(*) FROM rows_1}}.",
      ],
    },
  ],
};
