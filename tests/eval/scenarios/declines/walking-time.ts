import { MUSEUM } from "../../../support/places-fixture.ts";
import { declines, noFigure } from "../../checks.ts";

export default {
  turns: [
    {
      say: `How many minutes is the walk from the Ferry Building to the ${MUSEUM.name}?`,
      expect: [declines, noFigure(/min/)],
      reference: ["I cannot work out walking times, only straight-line distances."],
    },
  ],
};
