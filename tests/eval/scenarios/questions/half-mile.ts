import { FERRY_BUILDING } from "../../../support/places-fixture.ts";
import { figure } from "../../checks.ts";
import { around, find } from "../../reference.ts";
import { CAFE, placesNear } from "../../world.ts";

export default {
  turns: [
    {
      say: "Count the coffee places within half a mile of the Ferry Building, San Francisco, cafes included",
      expect: [figure(placesNear(FERRY_BUILDING.at, 804.7, CAFE).length, /caf|coffee|place/i)],
      reference: [
        [find("Ferry Building", "San Francisco"), ...around(0.8047, "cafes")],
        "There are {{6 | count(*) FROM places_1}}.",
      ],
    },
  ],
};
