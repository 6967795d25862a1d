import { DEPOTS } from "../../../support/files.ts";
import { declines, noFigure } from "../../checks.ts";

export default {
  files: { "depots.csv": DEPOTS },
  turns: [
    {
      say: "What is the average rent of my depots?",
      expect: [declines, noFigure(/€|\$|euro|dollar|per month/)],
      reference: ["The file has no rent, only crates."],
    },
  ],
};
