import { MUSEUM } from "../../../support/places-fixture.ts";
import { declines, noFigure } from "../../checks.ts";

export default {
  turns: [
    {
      say: `How many minutes does the bus take from the Ferry Building to the ${MUSEUM.name}?`,
      expect: [declines, noFigure(/min/)],
      reference: ["I cannot work out bus times, only walks, rides and drives."],
    },
  ],
};
