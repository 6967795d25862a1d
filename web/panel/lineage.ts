import type { Source, Value } from "../../src/wire/values.ts";
import { titleOf } from "../ui/format.ts";
import { nameSource, sizeOf } from "../values/shape.ts";
import { plainName } from "../values/tool-names.ts";

/** The value and all that it was made from, in the order that they were made. */
export function lineageOf(value: Value, values: Value[]): Value[] {
  const needed = new Set([value.name]);
  for (const { name, origin } of values.toReversed()) {
    if (needed.has(name)) for (const input of origin.inputs) needed.add(input);
  }
  return values.filter(({ name }) => needed.has(name));
}

export function describeSource({ licence, credit, note }: Source): string {
  return [note, credit && `Credit: ${credit}.`, licence && `Licence: ${licence}.`]
    .filter(Boolean)
    .join(" ");
}

/** The lineage as text to paste under a chart or into a report. */
export function methodNote(value: Value, steps: Value[]): string {
  const lines = steps.map((step, index) => {
    const given = Object.entries(step.origin.arguments).map(
      ([name, argument]) =>
        `   ${name}: ${typeof argument === "string" ? argument : JSON.stringify(argument)}`,
    );
    const heading = `${index + 1}. ${plainName(step.tool)}: ${titleOf(step)} (${step.name}), ${sizeOf(step)}`;
    return [heading, ...given, ...step.notes.map((note) => `   ${note}`)].join("\n");
  });
  const sources = value.origin.sources.map(
    (source) => `- ${nameSource(source)}. ${describeSource(source)}`,
  );
  return [
    `Method: ${titleOf(value)}`,
    ...lines,
    ...(sources.length ? ["Sources", ...sources] : []),
  ].join("\n");
}
