import type { Reading } from "../../wire/reading.ts";
import type { GridRow } from "../reading/grid.ts";
import { shareOf } from "../reading/table.ts";
import type { Profile } from "./profile.ts";
import type { Verdict } from "./verdict.ts";

/** A cell that was merged down over its group comes out of a spreadsheet once, above empty ones. */
export function dittosIn(
  column: Profile,
  sample: GridRow[],
  { fillDown }: Reading,
): Verdict["question"] {
  const cells = sample
    .slice(0, 100)
    .map(({ cells: [first = "", second = ""] }) => ({ first, second }));
  const named = cells.flatMap(({ first }) => first || []);
  const isGrouped =
    column.cell === "c0" &&
    column.tallies.length === 0 &&
    !/note|comment|remark|flag/i.test(column.name) &&
    cells[0]?.first &&
    named.length > 1 &&
    new Set(named).size === named.length &&
    shareOf(cells, ({ first }) => !first) >= 0.4 &&
    cells.every(({ second }) => second);
  if (fillDown || !isGrouped) return undefined;
  const gap = cells.findIndex(({ first }) => !first);
  const above = cells[gap - 1]?.first ?? "";
  return {
    text: "Does an empty cell mean the same as the one above it, as under a merged cell?",
    examples: [above, "(empty)"],
    choices: [
      {
        label: "Fill it in from above",
        preview: [above, above],
        corrections: { fillDown: [column.name] },
      },
      { label: "Leave it empty", preview: [above, "(missing)"], corrections: { fillDown: [] } },
    ],
  };
}
