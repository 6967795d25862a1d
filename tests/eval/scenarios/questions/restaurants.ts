import { MUSEUM } from "../../../support/places-fixture.ts";
import { figure } from "../../checks.ts";
import { around, find } from "../../reference.ts";
import { placesNear } from "../../world.ts";

export default {
  heldOut: true,
  turns: [
    {
      say: `How many restaurants are within 200 metres of the ${MUSEUM.name}?`,
      expect: [figure(placesNear(MUSEUM.at, 200, ["restaurant"]).length, /restaurant|place/i)],
      reference: [
        [find(MUSEUM.name), ...around(0.2, "restaurants")],
        "There are {{3 | count(*) FROM places_1}}.",
      ],
    },
  ],
};
