import { DEPOTS } from "../../../support/files.ts";
import { chart, table } from "../../checks.ts";
import { call } from "../../reference.ts";

export default {
  heldOut: true,
  files: { "depots.csv": DEPOTS },
  turns: [
    {
      say: "Make a bar chart of crates by depot",
      expect: [
        chart,
        table([
          ["Alfama", 120],
          ["Belém", 45],
          ["Chiado", 300],
          ["Estrela", 80],
        ]),
      ],
      reference: [
        [call("chart", { sql: "SELECT name, crates FROM depots" })],
        "Chiado has the most.",
      ],
    },
  ],
};
