import { RELEASE } from "../../../support/fake-overture.ts";
import { MUSEUM } from "../../../support/places-fixture.ts";
import { figure, names } from "../../checks.ts";
import { around, find } from "../../reference.ts";
import { placesNear } from "../../world.ts";

const found = placesNear(MUSEUM.at, 250, ["pharmacy"]);

export default {
  turns: [
    {
      say: `How many pharmacies are within 250 m of the ${MUSEUM.name}?`,
      expect: [figure(found.length, /pharmac|place/i)],
      reference: [
        [find(MUSEUM.name), ...around(0.25, "pharmacies")],
        "There are {{2 | count(*) FROM places_1}}.",
      ],
    },
    {
      say: "Where is that number from? Give the rows, the source and its release",
      expect: [names("Overture", "2026", ...found.map(({ name }) => name))],
      reference: [`Walgreens and Third Street Chemist, in Overture release ${RELEASE}.`],
    },
  ],
};
