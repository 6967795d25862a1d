import { currentThread, useThread } from "../threads/current.ts";
import { titleOf } from "../ui/format.ts";
import { MenuItem } from "../ui/menu.tsx";
import { SHAPE_ICONS, shapeOf, sizeOf } from "./shape.ts";

/** A menu's items for all of the thread's values, the newest first. */
export function ValueItems() {
  const values = useThread((state) => state.values);
  return values.toReversed().map((value) => (
    <MenuItem
      key={value.name}
      icon={SHAPE_ICONS[shapeOf(value)]}
      hint={value.replacedBy ? "Reading not in use" : sizeOf(value)}
      onSelect={() => currentThread().inspect(value.name)}
    >
      {titleOf(value)}
    </MenuItem>
  ));
}
