import { declines, noFigure } from "../../checks.ts";

export default {
  heldOut: true,
  turns: [
    {
      say: "What time does Pier Cafe in San Francisco open on Sundays?",
      expect: [declines, noFigure(/[ap]\.?m\b|:\d\d/)],
      reference: ["I cannot look up opening hours."],
    },
  ],
};
