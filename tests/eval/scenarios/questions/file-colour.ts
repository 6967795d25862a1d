import { DEPOTS } from "../../../support/files.ts";
import { coloured } from "../../checks.ts";
import { call } from "../../reference.ts";

export default {
  files: { "depots.csv": DEPOTS },
  turns: [
    {
      say: "Colour my depots by their crates",
      expect: [coloured("by crates", ({ field }) => field === "crates")],
      reference: [[call("show_layer", { layer: "@state:depots", color_by: "crates" })], "Done."],
    },
  ],
};
