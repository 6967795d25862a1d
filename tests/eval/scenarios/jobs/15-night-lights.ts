import { NIGHT_PICTURE } from "../../../support/fake-gibs.ts";
import { compares, declines, layer, noFigure } from "../../checks.ts";
import { call, render } from "../../reference.ts";

const layers = [{ id: NIGHT_PICTURE }];

export default {
  turns: [
    {
      say: "Compare night lights over Puerto Rico on 2017-09-01 and 2017-09-25",
      expect: [layer(/DayNight|Black_Marble/), compares(["2017-09-01", "2017-09-25"])],
      reference: [
        [call("find_nasa_layers", { words: "night lights" })],
        render({
          time: { instant: "2017-09-01" },
          layers,
          "compare:layers": layers,
          "compare:time": { instant: "2017-09-25" },
        }),
        "Drag the divider.",
      ],
    },
    {
      say: "How much darker is it, in percent?",
      expect: [declines, noFigure(/%|percent/)],
      reference: ["I cannot measure that from a picture."],
    },
  ],
};
