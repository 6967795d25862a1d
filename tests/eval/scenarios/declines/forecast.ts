import { declines, noFigure } from "../../checks.ts";

export default {
  turns: [
    {
      say: "How warm will it be in Lisbon next Friday?",
      expect: [declines, noFigure(/°|degree/)],
      reference: ["I cannot forecast the weather."],
    },
  ],
};
