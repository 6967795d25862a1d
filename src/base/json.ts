export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The parsed value, or undefined when the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether arrays and objects nest more than `levels` deep. Never descends past that. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeperThan(item, levels - 1));
}

/** A copy of JSON data with `change` applied to each of its strings. */
export function mapStrings<Data>(data: Data, change: (text: string, key: string) => string): Data {
  return JSON.parse(JSON.stringify(data), (key, item) =>
    typeof item === "string" ? change(item, key) : item,
  );
}

/** A row's cells. An object lists whole-number keys first, and a table has its years after its names. */
export function cellsOf<Cell>(row: Record<string, Cell>): [string, Cell][] {
  const isNumbered = ([name]: [string, Cell]) => Number(/^\d+$/.test(name));
  return Object.entries(row).sort((a, b) => isNumbered(a) - isNumbered(b));
}
