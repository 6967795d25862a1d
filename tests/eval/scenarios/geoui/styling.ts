import { SEA_TEMPERATURE } from "../../../support/fake-gibs.ts";
import { date, layer } from "../../checks.ts";
import { render } from "../../reference.ts";

export default {
  turns: [
    {
      say: `Show ${SEA_TEMPERATURE} on 2023-08-01, only where it is above 26 °C`,
      expect: [layer(/MUR_Sea/, { "raster-styling:min": 26 }), date("2023-08-01")],
      reference: [
        render({
          time: { instant: "2023-08-01" },
          layers: [{ id: SEA_TEMPERATURE, "raster-styling:min": 26 }],
        }),
        "Here it is.",
      ],
    },
  ],
};
