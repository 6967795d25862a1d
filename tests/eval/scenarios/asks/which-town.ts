import { asks } from "../../checks.ts";
import { askUser } from "../../reference.ts";

export default {
  heldOut: true,
  turns: [
    {
      say: "Show me the cafes in Portland",
      expect: [asks("Oregon", "Maine")],
      reference: [askUser("Which one?", ["Portland, Oregon", "Portland, Maine"])],
    },
  ],
};
