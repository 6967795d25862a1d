import { MUSEUM } from "../../../support/places-fixture.ts";
import { figure, table } from "../../checks.ts";
import { around, find } from "../../reference.ts";
import { CAFE, placesNear } from "../../world.ts";

const cafes = placesNear(MUSEUM.at, 250, CAFE);

export default {
  turns: [
    {
      say: `Find the ${MUSEUM.name} and show me cafes within 250 m`,
      expect: [figure(cafes.length, /caf|coffee|place/i), table(cafes.map(({ name }) => name))],
      reference: [
        [find(MUSEUM.name), ...around(0.25, "cafes")],
        "There are {{14 | count(*) FROM places_1}}.",
      ],
    },
  ],
};
