import { SNOW } from "../../../support/fake-gibs.ts";
import { date, layer } from "../../checks.ts";
import { call, render } from "../../reference.ts";

export default {
  turns: [
    {
      say: "Show NASA's snow cover for 15 January 2022",
      expect: [layer(/Snow_Cover/), date("2022-01-15")],
      reference: [
        [call("find_nasa_layers", { words: "snow cover" })],
        render({ time: { instant: "2022-01-15" }, layers: [{ id: SNOW }] }),
        "Here it is.",
      ],
    },
  ],
};
