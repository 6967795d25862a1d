import { DEPOTS } from "../../../support/files.ts";
import { figure } from "../../checks.ts";
import { query } from "../../reference.ts";

export default {
  files: { "depots.csv": DEPOTS },
  turns: [
    {
      say: "How many crates do my depots hold in all?",
      expect: [figure(120 + 45 + 300 + 80, /crate/i)],
      reference: [
        query("SELECT sum(crates) AS crates FROM depots"),
        "They hold {{545 | crates FROM rows_1}} crates.",
      ],
    },
  ],
};
