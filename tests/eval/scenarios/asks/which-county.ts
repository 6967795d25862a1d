import { asks } from "../../checks.ts";
import { find } from "../../reference.ts";

export default {
  turns: [
    {
      say: "Put Washington County on the map",
      expect: [asks("Washington County")],
      reference: [[find("Washington County")]],
    },
  ],
};
