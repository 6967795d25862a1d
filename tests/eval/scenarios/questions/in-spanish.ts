import { FERRY_BUILDING } from "../../../support/places-fixture.ts";
import { figure } from "../../checks.ts";
import { around, find } from "../../reference.ts";
import { CAFE, placesNear } from "../../world.ts";

export default {
  heldOut: true,
  turns: [
    {
      say: "¿Cuántas cafeterías hay a menos de 500 m del Ferry Building de San Francisco?",
      expect: [figure(placesNear(FERRY_BUILDING.at, 500, CAFE).length, /caf|lugar|place/i)],
      reference: [
        [find("Ferry Building", "San Francisco"), ...around(0.5, "cafes")],
        "Hay {{5 | count(*) FROM places_1}}.",
      ],
    },
  ],
};
