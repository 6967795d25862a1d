import { stores, table } from "../../checks.ts";
import { call, query } from "../../reference.ts";

const sound = Array.from({ length: 197 }, (_, n) => `${n + 1} N Main St`);
const lines = [...sound, "12 Washingtn Ave", "7 Oak Lane", "PO Box 12"].map(
  (street, n) => `c${n},${street},Springfield,IL`,
);

export default {
  files: { "clinics.csv": ["clinic,street,city,state", ...lines].join("\n") },
  turns: [
    {
      say: "Locate these clinics",
      expect: [
        stores(
          "200 located rows",
          ({ tool, rows }) =>
            tool === "geocode_table" &&
            rows.filter((row) => row.match_quality === "exact").length === 197,
        ),
      ],
      reference: [
        [call("geocode_table", { table: "@state:clinics", columns: ["street", "city", "state"] })],
        "Most are exact.",
      ],
    },
    {
      say: "List the doubtful ones",
      expect: [table(["c197", "c198", "c199"])],
      reference: [query("FROM located_1 WHERE match_quality <> 'exact'"), "These are doubtful."],
    },
  ],
};
