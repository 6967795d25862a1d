import { workbook } from "../../../support/files.ts";
import { about, coloured, names, table } from "../../checks.ts";
import { call, query } from "../../reference.ts";

const code = (value) => ({ value, format: "00000" });
const rows = [
  ["County code", "Evictions", "Renters"],
  [code(1001), 120, 6000],
  [code(6037), 45_000, 1_800_000],
  [code(99_999), 7, 100],
];

export default {
  files: { "evictions.xlsx": workbook({ 2024: rows }) },
  turns: [
    {
      say: "Put these evictions on US counties",
      expect: [table([["Autauga", 120]], { others: true }), names("99999")],
      reference: [
        [call("join_table", { table: "@state:evictions", boundaries: "county" })],
        'Code {{99999 | "County code" FROM join_report_1}} matched no county.',
      ],
    },
    {
      say: "Colour the map by evictions",
      expect: [coloured("by evictions", ({ field }) => /evictions/i.test(field))],
      reference: [[call("show_layer", { layer: "@state:joined", color_by: "Evictions" })], "Done."],
    },
    {
      say: "Now per 1,000 renters",
      expect: [
        table(
          [
            ["Autauga", about(20)],
            ["Los Angeles", about(25)],
          ],
          { others: true },
        ),
      ],
      reference: [
        query("SELECT name, 1000 * Evictions / Renters AS rate FROM joined_1 WHERE Renters > 0"),
        "Los Angeles has {{25 | rate FROM rows_1 WHERE name LIKE 'Los Angeles%'}}.",
      ],
    },
  ],
};
