import type { Value } from "../wire/values.ts";

const callIdOf = ({ origin }: Value) => origin.type === "call" && origin.callId;

/** The values of the call that made this one. */
export function madeWith(value: Value, all: Value[]): Value[] {
  return all.filter((other) => callIdOf(other) === callIdOf(value));
}

/**
 * Whether a call's value is worth a reader's look. Raw JSON is for the model and for views, and a
 * report beside the result, such as a join's rows to check, has nothing to tell if it is empty.
 */
export function isWorthShowing(value: Value, all: Value[]): boolean {
  const { kind, role, key, table } = value;
  if (kind === "json") return role !== undefined || /\/(spec|figure|card)$/.test(key);
  return !(kind === "table" && table?.rows === 0) || madeWith(value, all)[0] === value;
}
