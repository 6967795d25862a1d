import { AEROSOL } from "../../../support/fake-gibs.ts";
import { compares, date, layer, stores } from "../../checks.ts";
import { call, render } from "../../reference.ts";

const layers = [{ id: AEROSOL }];
const compared = compares(["2020-09-09", "2020-09-08"]);

export default {
  heldOut: true,
  turns: [
    {
      say: "Show smoke over California on 9 September 2020",
      expect: [layer(/Aerosol|TrueColor/), date("2020-09-09")],
      reference: [
        [call("find_nasa_layers", { words: "smoke" })],
        render({
          viewport: { bbox: [-125, 32, -114, 42] },
          time: { instant: "2020-09-09" },
          layers,
        }),
        "Here it is.",
      ],
    },
    {
      say: "Compare it with the day before",
      expect: [compared],
      reference: [
        render(
          { "compare:layers": layers, "compare:time": { instant: "2020-09-08" } },
          { merge: true },
        ),
        "Drag the divider.",
      ],
    },
    {
      say: "Open it in Worldview",
      expect: [compared, stores("a link", ({ name }) => name.startsWith("url"))],
      reference: ["The link is beside the map."],
    },
  ],
};
