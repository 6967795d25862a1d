import { image } from "../../checks.ts";
import { call } from "../../reference.ts";
import { PARIS_SITE } from "../../world.ts";

export default {
  files: { "site.geojson": PARIS_SITE },
  turns: [
    {
      say: "Show a satellite image of this site from June 2023",
      expect: [image("2023-06-05")],
      reference: [
        [
          call("fetch_sentinel_image", {
            start_date: "2023-06-01",
            end_date: "2023-06-30",
            area: "@state:site",
          }),
        ],
        "It is from 2023-06-05.",
      ],
    },
  ],
};
