import type { Value } from "../../src/wire/values.ts";
import { SHAPE_ICONS, shapeOf } from "./shape.ts";

export function ValueIcon({ value }: { value: Value }) {
  const Icon = SHAPE_ICONS[shapeOf(value)];
  return <Icon />;
}
