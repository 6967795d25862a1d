import { asks, figure, table } from "../../checks.ts";
import { find, query, search } from "../../reference.ts";

export default {
  heldOut: true,
  turns: [
    {
      say: "Pharmacies in Springfield",
      expect: [asks("Illinois")],
      reference: [[find("Springfield")]],
    },
    {
      say: "The Illinois one",
      expect: [figure(4, /pharmac|place/i)],
      reference: [
        [find("Springfield, Illinois"), search("pharmacies", "@state:place")],
        "There are {{4 | count(*) FROM places_1}}.",
      ],
    },
    {
      say: "Count them by brand",
      expect: [
        table(
          [
            ["Walgreens", 2],
            ["CVS", 1],
          ],
          { others: true },
        ),
      ],
      reference: [
        query("SELECT brand, count(*) AS n FROM places_1 GROUP BY brand"),
        "Walgreens has {{2 | n FROM rows_1 WHERE brand = 'Walgreens'}}.",
      ],
    },
  ],
};
