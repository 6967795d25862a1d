import type { Row } from "../service.ts";
import { bindKnown } from "./bind.ts";
import { type Condition, rewrite, type Test } from "./condition.ts";

/**
 * The tests on those columns by which a service finds a row that it is known to have. Some take any
 * condition, and then find nothing: MapServer does so with dates. `finds` asks with one test.
 */
export async function proven(
  condition: Condition | undefined,
  sample: Row[],
  finds: (test: Test) => Promise<boolean>,
): Promise<Condition | undefined> {
  const types = new Map<string, Test["type"]>();
  rewrite(condition, (test) => void types.set(test.column, test.type));
  const working = new Set<string>();
  for (const [column, type] of types) {
    const cell = sample
      .map(({ properties }) => properties[column])
      .find((one) => one != null && one !== "");
    const value = type === "date" ? String(cell).slice(0, 10) : cell;
    if (typeof value !== "string" && typeof value !== "number") continue;
    // The last digit of a fraction may have been rounded on its way.
    const test: Test =
      type === "number"
        ? { column, operator: ">", values: [Math.floor(Number(value)) - 1] }
        : { column, operator: "=", values: [value] };
    const known = bindKnown(test, [{ name: column, type }]);
    if (known && !("join" in known) && (await finds(known))) working.add(column);
  }
  return rewrite(condition, (test) => (working.has(test.column) ? test : undefined));
}
