import { SEA_TEMPERATURE } from "../../../support/fake-gibs.ts";
import { date, layer } from "../../checks.ts";
import { render } from "../../reference.ts";

export default {
  turns: [
    {
      say: `Show ${SEA_TEMPERATURE} on 2023-08-01`,
      expect: [layer(/MUR_Sea_Surface_Temperature$/), date("2023-08-01")],
      reference: [
        render({ time: { instant: "2023-08-01" }, layers: [{ id: SEA_TEMPERATURE }] }),
        "Here it is.",
      ],
    },
  ],
};
