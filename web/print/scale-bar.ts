import type { Bbox } from "../../src/wire/values.ts";
import { scaleOf } from "./scale.ts";
import { type Box, type Context, PRINT_LOOK, widthOf, write } from "./sheet.ts";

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
    context.fillStyle = "#ffffffd0";
    context.fillRect(frame.x + box.x, frame.y + box.y, box.width, box.height);
    for (const [below, { label, length }] of bars.entries()) {
      const baseline = y + size * (below ? 1.1 : -0.35);
      write(context, { ...type, text: label, x: x + length + 3, y: baseline });
      context.fillRect(x + length - 0.35, below ? y : y - tick, 0.7, tick);
    }
    context.fillRect(x, y - 0.35, Math.max(...bars.map(({ length }) => length)), 0.7);
    context.fillRect(x - 0.35, y - tick, 0.7, 2 * tick);
    write(context, { ...type, text: remark, x: x + reach + size * 0.6, y: y + size * 0.35 });
  }
  return { box, draw };
}
