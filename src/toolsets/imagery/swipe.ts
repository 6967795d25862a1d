import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import { extentOf } from "../../map/extent.ts";
import { showLayer } from "../../state/publish.ts";
import { olderFirst } from "../../state/swipe.ts";
import { defineTool, handle } from "../../tools/tool.ts";
import type { Bbox, Value } from "../../wire/values.ts";

export const swipeImages = defineTool({
  name: "swipe_images",
  title: "Compare two pictures",
  description: "Put two stored images of one place either side of a divider on the map.",
  input: z.object({
    before: handle(["image"], "The older image."),
    after: handle(["image"], "The newer image."),
  }),
  async run({ before, after }, context) {
    if (before.name === after.name) {
      throw new Problem("invalid_image", `Both sides are ${before.name}. Name two images.`);
    }
    const [left, right] = olderFirst(before, after);
    const frame = overlapOf(left, right);
    await context.updateMap((intent) => {
      const shown = [left, right].reduce((map, { name, title }) => {
        return showLayer(map, { id: name, visible: true, title }, frame);
      }, intent);
      return { ...shown, "plumbline:swipe": { left: left.name, right: right.name, value: 50 } };
    });
    const label = ({ name, image }: Value) => (image?.date ? `${name} (${image.date})` : name);
    return { message: `The map swipes between ${label(left)}, left, and ${label(right)}, right.` };
  },
});

function overlapOf(first: Value, second: Value): Bbox {
  const [a, b] = [extentOf(first), extentOf(second)];
  if (!a || !b) {
    const { name } = a ? second : first;
    throw new Problem("invalid_image", `${name} has no place on the map. Use a GeoTIFF.`);
  }
  const [west, south] = [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
  const [east, north] = [Math.min(a[2], b[2]), Math.min(a[3], b[3])];
  if (west < east && south < north) return [west, south, east, north];
  throw new Problem(
    "invalid_image",
    `${first.name} and ${second.name} show different places. Fetch both dates for the same area.`,
  );
}
