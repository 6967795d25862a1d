import { dequal } from "dequal";
import { HANDLE_PREFIX, type Value } from "../wire/values.ts";

/**
 * Whether a value is a new version of an earlier one: the same tool made both, under one title or
 * from the same words, with other amounts or from new versions of the same inputs. So "make it
 * 500 m" replaces a circle and the cafes in it, while pharmacies or another query join them.
 */
export function replaces(value: Value, earlier: Value, all: Value[]): boolean {
  if (value.key !== earlier.key || value.seq <= earlier.seq) return false;
  if (value.title && value.title === earlier.title) return true;
  const named = (given: unknown) => all.find(({ name }) => given === HANDLE_PREFIX + name);
  const [now, then] = [value.origin.arguments, earlier.origin.arguments];
  return Object.keys({ ...now, ...then }).every((name) => {
    const [input, earlierInput] = [named(now[name]), named(then[name])];
    if (input && earlierInput && input !== earlierInput) return replaces(input, earlierInput, all);
    return dequal(now[name], then[name]) || [now[name], then[name]].some(isAmount);
  });
}

/** 0.5, or "500 m". */
const isAmount = (given: unknown) => /^\d*\.?\d+ ?[a-z]*$/i.test(String(given));
