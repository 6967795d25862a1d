import { SEA_TEMPERATURE } from "../../../support/fake-gibs.ts";
import { map } from "../../checks.ts";
import { render } from "../../reference.ts";

export default {
  turns: [
    {
      say: `Chart ${SEA_TEMPERATURE} from 2023-08-01 to 2023-08-03, in the box -90, 22, -86, 26`,
      expect: [
        map("charts the layer", (intent) => intent["chart:layer"] === SEA_TEMPERATURE),
        map("charts those days", (intent) =>
          /2023-08-01.*2023-08-03/.test(JSON.stringify(intent["chart:time"])),
        ),
      ],
      reference: [
        render({
          layers: [{ id: SEA_TEMPERATURE }],
          "chart:layer": SEA_TEMPERATURE,
          "chart:area": [-90, 22, -86, 26],
          "chart:time": { start: "2023-08-01", end: "2023-08-03" },
        }),
        "Here it is.",
      ],
    },
  ],
};
