import { coloured } from "../../checks.ts";
import { call } from "../../reference.ts";

export default {
  heldOut: true,
  files: { "income.csv": "fips,y2020,y2024\n01,40,45\n04,50,61\n05,30,\n06,80,95\n08,70,72\n" },
  turns: [
    {
      say: "Map income in 2024 by state",
      expect: [coloured("by 2024", ({ field }) => /2024/.test(field))],
      reference: [
        [
          call("join_table", { table: "@state:income", boundaries: "state" }),
          call("show_layer", { layer: "@state:joined", color_by: "y2024", method: "equal" }),
        ],
        "Done.",
      ],
    },
    {
      say: "Use quantiles",
      expect: [coloured("by quantile", ({ method }) => method === "quantile")],
      reference: [[call("show_layer", { layer: "@state:joined_1", method: "quantile" })], "Done."],
    },
    {
      say: "Use my own breaks: 50 and 75",
      expect: [coloured("at 50 and 75", ({ breaks }) => breaks?.slice(1, -1).join() === "50,75")],
      reference: [[call("show_layer", { layer: "@state:joined_1", breaks: [50, 75] })], "Done."],
    },
  ],
};
