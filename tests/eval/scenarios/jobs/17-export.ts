import { DEPOTS } from "../../../support/files.ts";
import { chart, stores, table } from "../../checks.ts";
import { call, query } from "../../reference.ts";

export default {
  heldOut: true,
  files: { "depots.csv": DEPOTS },
  turns: [
    {
      say: "I need the depots with over 100 crates as a layer, to take to QGIS",
      expect: [
        table(["Alfama", "Chiado"]),
        stores("a layer", ({ kind, rows }) => kind === "layer" && rows.length === 2),
      ],
      reference: [query("FROM depots WHERE crates > 100"), "Download it as a GeoPackage."],
    },
    {
      say: "And a bar chart of their crates, as a PNG for the desk",
      expect: [chart],
      reference: [
        [call("chart", { sql: "SELECT name, crates FROM rows_1" })],
        "Download it as a PNG.",
      ],
    },
  ],
};
