import { isLeftOut, peopleWhere, QUARTERS, quarterAt } from "../../../support/gridville.ts";
import { about, figure, map, stores, table } from "../../checks.ts";
import { call, find, firstRow, query } from "../../reference.ts";

const leftOutIn = (name) => peopleWhere((home) => quarterAt(home).name === name && isLeftOut(home));
const access = (area) => call("measure_access", { area, to: "pharmacies", minutes: 15 });
const gainAt = (site) => peopleWhere((home) => isLeftOut(home) && !isLeftOut(home, 15, [site]));
const corners = [2600, 2800, 3000, 3200];
const bestGain = Math.max(...corners.flatMap((x) => corners.map((y) => gainAt([x, y]))));

export default {
  turns: [
    {
      say: "How many people in Gridville, Kansas live more than 15 minutes' walk from a pharmacy, and where?",
      expect: [
        figure(about(peopleWhere(isLeftOut), 0.03)),

        map("shows who is left out", (intent) =>
          intent["plumbline:layers"].some(({ visible, style }) => visible && style?.color),
        ),
      ],
      reference: [
        [find("Gridville, Kansas"), access("@state:place")],
        query("SELECT population_beyond FROM access_total_1"),
        firstRow,
      ],
    },
    {
      say: "By neighbourhood?",
      // A cell on the line between two quarters mixes their densities.
      expect: [table(QUARTERS.map(({ name }) => [name, about(leftOutIn(name), 0.05)]))],
      reference: [
        [
          call("fetch_features", {
            type: "divisions",
            level: "neighborhood",
            area: "@state:place",
          }),
          access("@state:features"),
        ],
        "The table has each one.",
      ],
    },
    {
      say: "Where is the best site for one more?",
      expect: [
        stores("one site", ({ kind, rows }) => kind === "layer" && rows?.length === 1),
        figure(about(bestGain, 0.07)),
      ],
      reference: [
        [call("find_best_site", { area: "@state:place", existing: "pharmacies", minutes: 15 })],
        query("SELECT population FROM best_site_1"),
        firstRow,
      ],
    },
  ],
};
