import type { Bbox } from "../../src/wire/values.ts";
import { scaleOf } from "./scale.ts";
import { type Box, type Context, PRINT_LOOK, widthOf, writeOver } from "./sheet.ts";

/** Kilometres above a line, and miles below it. Its box is measured from the map's top left. */
export function scaleBar(view: Bbox, frame: Box, size: number) {
  const { bars, holdsAt } = scaleOf(view, frame.width, Math.min(frame.width / 4, 130));
  const type = { size, color: PRINT_LOOK.ink };
  const remark = holdsAt ? `at ${holdsAt}` : "";
  const reach = Math.max(...bars.map(({ label, length }) => length + 3 + widthOf(label, type)));
  const width = reach + (remark ? widthOf(remark, type) + size * 0.6 : 0) + size;
  const box = { x: size / 2, y: frame.height - size * 3.5, width, height: size * 3 };

  function draw(context: Context): void {
    const [x, y, tick] = [frame.x + size, frame.y + box.y + box.height / 2, size * 0.45];
    const rule = new Path2D(`M${x} ${y - tick}v${2 * tick}`);
    for (const [below, { label, length }] of bars.entries()) {
      rule.addPath(new Path2D(`M${x} ${y}h${length}v${below ? tick : -tick}`));
      const baseline = y + size * (below ? 1.1 : -0.35);
      writeOver(context, { ...type, text: label, x: x + length + 3, y: baseline });
    }
    writeOver(context, { ...type, text: remark, x: x + reach + size * 0.6, y: y + size * 0.35 });
    for (const [color, thickness] of [["#ffffff", 2] as const, [type.color, 0.7] as const]) {
      [context.strokeStyle, context.lineWidth] = [color, thickness];
      context.stroke(rule);
    }
  }
  return { box, draw };
}
