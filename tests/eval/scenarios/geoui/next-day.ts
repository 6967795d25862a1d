import { TRUE_COLOR } from "../../../support/fake-gibs.ts";
import { date, layer } from "../../checks.ts";
import { render } from "../../reference.ts";

export default {
  heldOut: true,
  turns: [
    {
      say: `Show ${TRUE_COLOR} on 2024-02-28`,
      expect: [layer(/TrueColor/), date("2024-02-28")],
      reference: [
        render({ time: { instant: "2024-02-28" }, layers: [{ id: TRUE_COLOR }] }),
        "Here it is.",
      ],
    },
    {
      say: "Go forward two days",
      expect: [layer(/TrueColor/), date("2024-03-01")],
      reference: [render(undefined, { shift_days: 2 }), "Done."],
    },
  ],
};
