import { asks } from "../../checks.ts";
import { askUser, find } from "../../reference.ts";

export default {
  heldOut: true,
  turns: [
    {
      say: "Show me the cafes in Portland",
      expect: [asks("Oregon", "Maine")],
      reference: [
        [find("Portland")],
        askUser("Which one?", ["Portland, Oregon", "Portland, Maine"]),
      ],
    },
  ],
};
