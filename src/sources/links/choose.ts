import { Problem } from "../../base/problem.ts";
import { asking } from "../../base/question.ts";
import { cleanText, count, cut, nearest } from "../../base/text.ts";
import { quoted, someNames } from "../../formats/reading/table.ts";
import type { Choice } from "./service.ts";

const MAX_OPTIONS = 200;

/**
 * The layer that is `wanted`, or the only one. Otherwise the user is asked. `from` is the link to
 * ask again, if it is not the one that they gave.
 */
export function choose(given: Choice[], title: string, wanted?: string, from?: URL): Choice {
  const choices = withOwnLabels(given);
  const words = wanted?.trim().toLowerCase() ?? "";
  const named =
    choices.find(({ label }) => label.toLowerCase() === words) ??
    choices.find(({ id }) => id.toLowerCase() === words) ??
    choices.find(({ id }) => id.toLowerCase().endsWith(`:${words}`));
  const matching = choices.filter(({ id, label }) =>
    `${label} ${id}`.toLowerCase().includes(words),
  );
  const [first] = choices;
  if (!first) throw new Problem("load_failed", `${title} holds no layer that can be loaded.`);
  if (named || (!words && choices.length === 1)) return named ?? first;
  if (matching.length === 0)
    throw noSuchLayer(
      wanted ?? "",
      choices.map(({ label }) => label),
    );

  const shown = matching.slice(0, MAX_OPTIONS);
  const held = count(matching.length, "layer") + (words && ` with ${quoted(words)} in the name`);
  const more =
    matching.length > shown.length
      ? ` These are the first ${MAX_OPTIONS}: layer takes a word to look for.`
      : "";
  throw asking("ambiguous_layer", {
    text: `${title} has ${held}. Which do you want?${more}`,
    // By name, since publishing a service again can renumber its layers.
    options: shown.map(({ label }) => ({
      label,
      arguments: { ...(from && { url: from.href }), layer: label },
    })),
  });
}

export function noSuchLayer(wanted: string, names: string[]): Problem {
  const listed = someNames([...new Set([...nearest(wanted, names), ...names])], 20);
  return new Problem("unknown_layer", `The link has no layer ${quoted(wanted)}. It has ${listed}.`);
}

function withOwnLabels(given: Choice[]): Choice[] {
  const choices = given.map((choice) => ({
    ...choice,
    label: cut(cleanText(choice.label).replace(/\s+/g, " ").trim() || choice.id, 100),
  }));
  const uses = new Map<string, number>();
  for (const { label } of choices)
    uses.set(label.toLowerCase(), (uses.get(label.toLowerCase()) ?? 0) + 1);
  return choices.map((choice) =>
    uses.get(choice.label.toLowerCase()) === 1
      ? choice
      : { ...choice, label: `${choice.label} (${cut(choice.id, 80)})` },
  );
}
