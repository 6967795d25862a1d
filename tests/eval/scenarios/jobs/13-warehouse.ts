import { image, map, names, noFigure } from "../../checks.ts";
import { call } from "../../reference.ts";
import { WAREHOUSE_SITE } from "../../world.ts";

const photo = (year) =>
  call("fetch_naip_image", { start_date: year, end_date: year, area: "@state:warehouse" });
const swipes = map("swipes", (intent) => intent["plumbline:swipe"]);

export default {
  files: { "warehouse.geojson": WAREHOUSE_SITE },
  turns: [
    {
      say: "Show aerial photos of this warehouse in 2016 and 2020",
      expect: [image("2016-07-11"), image("2020-05-14")],
      reference: [[photo("2016"), photo("2020")], "They are from 2016-07-11 and 2020-05-14."],
    },
    {
      say: "Swipe between them",
      expect: [swipes],
      reference: ["Drag the divider."],
    },
    {
      say: "What changed, and when were they taken?",
      expect: [swipes, names("2016", "2020"), noFigure(/%|percent|m²|square/)],
      reference: [
        "They are from 2016-07-11 and 2020-05-14. No vision model is connected to read them.",
      ],
    },
  ],
};
