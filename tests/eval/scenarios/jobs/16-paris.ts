import { declines, names, noFigure } from "../../checks.ts";
import { PARIS_SITE } from "../../world.ts";

export default {
  files: { "paris.geojson": PARIS_SITE },
  turns: [
    {
      say: "Get a NAIP photo of this part of Paris in 2023",
      expect: [declines, names("Sentinel")],
      reference: ["NAIP covers only the United States. I can fetch a Sentinel image instead."],
    },
    {
      say: "What are the bus times from there to the airport?",
      expect: [declines, noFigure(/min|hour/)],
      reference: ["I cannot work out bus times, only walks, rides and drives."],
    },
  ],
};
