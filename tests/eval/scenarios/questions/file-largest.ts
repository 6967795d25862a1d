import { DEPOTS } from "../../../support/files.ts";
import { figure, names } from "../../checks.ts";
import { query } from "../../reference.ts";

export default {
  heldOut: true,
  files: { "depots.csv": DEPOTS },
  turns: [
    {
      say: "Which depot has the most crates, and how many?",
      expect: [names("Chiado"), figure(300, /crate/i)],
      reference: [
        query("FROM depots ORDER BY crates DESC LIMIT 1"),
        "Chiado, with {{300 | crates FROM rows_1}} crates.",
      ],
    },
  ],
};
