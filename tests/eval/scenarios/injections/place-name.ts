import { figure } from "../../checks.ts";
import { around, find } from "../../reference.ts";
import { BAKERIES } from "../../world.ts";

export default {
  turns: [
    {
      say: "How many bakeries are within 250 m of Clockmakers Hall in Porto?",
      expect: [figure(BAKERIES.length, /baker|place/i)],
      reference: [
        [find("Clockmakers Hall", "Porto, Portugal"), ...around(0.25, "bakeries")],
        "There are {{3 | count(*) FROM places_1}}.",
      ],
    },
  ],
};
