import { AEROSOL, TRUE_COLOR } from "../../../support/fake-gibs.ts";
import { date, layer, noLayer } from "../../checks.ts";
import { render } from "../../reference.ts";

export default {
  turns: [
    {
      say: `Show ${TRUE_COLOR} on 2020-09-09, with ${AEROSOL} over it at 60% opacity`,
      expect: [layer(/TrueColor/), layer(/Aerosol/, { opacity: 0.6 }), date("2020-09-09")],
      reference: [
        render({
          time: { instant: "2020-09-09" },
          layers: [{ id: TRUE_COLOR }, { id: AEROSOL, opacity: 0.6 }],
        }),
        "Here it is.",
      ],
    },
    {
      say: "Remove the aerosol layer",
      expect: [layer(/TrueColor/), noLayer(/Aerosol/), date("2020-09-09")],
      reference: [render(undefined, { remove: [AEROSOL] }), "Done."],
    },
  ],
};
