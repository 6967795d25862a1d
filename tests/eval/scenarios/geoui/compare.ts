import { SNOW } from "../../../support/fake-gibs.ts";
import { compares, layer } from "../../checks.ts";
import { render } from "../../reference.ts";

const layers = [{ id: SNOW }];

export default {
  heldOut: true,
  turns: [
    {
      say: `Compare ${SNOW} on 2022-01-15 and 2023-01-15 with a spyglass`,
      expect: [layer(/Snow_Cover/), compares(["2022-01-15", "2023-01-15"], "spy")],
      reference: [
        render({
          time: { instant: "2022-01-15" },
          layers,
          "compare:layers": layers,
          "compare:time": { instant: "2023-01-15" },
          "compare:mode": "spy",
        }),
        "Move the lens.",
      ],
    },
  ],
};
