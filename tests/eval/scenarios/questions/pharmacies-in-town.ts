import { figure } from "../../checks.ts";
import { find, search } from "../../reference.ts";

export default {
  turns: [
    {
      say: "How many pharmacies are there in Springfield, Illinois?",
      expect: [figure(4, /pharmac|place/i)],
      reference: [
        [find("Springfield, Illinois"), search("pharmacies", "@state:place")],
        "There are {{4 | count(*) FROM places_1}}.",
      ],
    },
  ],
};
