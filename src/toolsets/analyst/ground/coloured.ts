import { Problem } from "../../../base/problem.ts";
import { describeTable } from "../../../duckdb/parquet.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { LayerStyle, StyleRequest } from "../../../wire/style.ts";
import { workOutStyle } from "../display/style.ts";

/** The style of a layer that is about to be stored. None if it has too little to class. */
export async function coloured(
  file: string,
  request: StyleRequest,
  context: ToolContext,
): Promise<LayerStyle | undefined> {
  const { facts } = await describeTable(file, context);
  if (facts.rows < 2) return undefined;
  const isEmpty = (error: unknown) => error instanceof Problem && error.kind === "invalid_style";
  return workOutStyle({ ...facts, file, name: "The result" }, request, context).then(
    ({ style }) => style,
    (error) => (isEmpty(error) ? undefined : Promise.reject(error)),
  );
}

/** For cells, whose least amount is some sliver's, and tells a reader nothing. */
export function asGrid({ color }: LayerStyle = {}): LayerStyle {
  const fromZero =
    color?.type === "graduated" ? { ...color, breaks: color.breaks.with(0, 0) } : color;
  return { color: fromZero, isGrid: true };
}
