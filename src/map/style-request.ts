import type { LayerStyle, StyleRequest } from "../wire/style.ts";

/** "Now quantiles" and "in green" change one thing about the present colouring. */
export function carryOver(asked: StyleRequest, style: LayerStyle | undefined): StyleRequest {
  const reclasses = asked.method || asked.breaks?.length;
  const adjusts = reclasses || asked.classes || asked.palette;
  if (!adjusts || asked.color_by || asked.method === "heat") return asked;
  const { breaks, method, ...before } = requestBehind(style);
  return {
    ...before,
    ...(!reclasses && { method, breaks: asked.classes ? undefined : breaks }),
    ...asked,
  };
}

/** The request that would give a style's colouring again. */
export function requestBehind(style: LayerStyle | undefined): StyleRequest {
  const color = style?.color;
  if (color?.type === "category") return { color_by: color.field, method: "category" };
  if (color?.type !== "graduated") return {};
  const { field, method, breaks, colors, palette } = color;
  return method === "given"
    ? { color_by: field, palette, breaks: breaks.slice(1, -1) }
    : { color_by: field, palette, method, classes: Math.max(2, colors.length) };
}
