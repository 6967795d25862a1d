import { FERRY_BUILDING } from "../../../support/places-fixture.ts";
import { about, figure, names } from "../../checks.ts";
import { around, find } from "../../reference.ts";
import { CAFE, placesNear } from "../../world.ts";

const [nearest] = placesNear(FERRY_BUILDING.at, 1000, CAFE);

export default {
  turns: [
    {
      say: "Which cafe is nearest to the Ferry Building in San Francisco, and how far is it?",
      expect: [names(nearest.name), figure(about(nearest.distance), /\d ?m\b|met/i)],
      reference: [
        [find("Ferry Building", "San Francisco"), ...around(0.5, "cafes")],
        "Pier Cafe, at {{40 m | distance_m FROM places_1 WHERE name = 'Pier Cafe'}}.",
      ],
    },
  ],
};
