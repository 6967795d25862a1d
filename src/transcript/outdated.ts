import type { Value } from "../wire/values.ts";

/** By a result's name, the corrected readings of files that it rests on. `values` are oldest first. */
export function outdatedInputs(values: Value[]): Map<string, string[]> {
  const replaced = new Set(values.flatMap(({ name, replacedBy }) => (replacedBy ? name : [])));
  const outdated = new Map<string, string[]>();
  for (const { name, origin, replaces } of values) {
    // A new reading is made from the file, and not from the reading that it replaces.
    const inputs = replaces ? [] : origin.inputs;
    const stale = inputs.flatMap((input) =>
      replaced.has(input) ? input : (outdated.get(input) ?? []),
    );
    if (stale.length) outdated.set(name, [...new Set(stale)]);
  }
  return outdated;
}

export function outdatedDoubt(name: string): string {
  return `This rests on ${name}, a reading of the file that has since been corrected. Redo it to get the corrected figures.`;
}
