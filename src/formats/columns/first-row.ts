import type { Question } from "../../wire/reading.ts";
import type { GridRow } from "../reading/grid.ts";
import { quoted, someNames } from "../reading/table.ts";
import { formOf } from "./forms.ts";
import type { Profile } from "./profile.ts";
import type { Verdict } from "./verdict.ts";

/** If a column's only word is right under the header, that row may be a second header, and not data. */
export function withFirstRow(
  question: NonNullable<Verdict["question"]>,
  { sample: [word = ""], tallies, heading }: Profile,
  first: GridRow | undefined,
): Verdict["question"] {
  const isAlone = tallies.some(
    ({ form, tag, cells }) => form === "word" && tag === word && cells === 1,
  );
  const [asMissing] = question.choices;
  if (!first || !asMissing || !isAlone || !question.examples.includes(word)) return question;
  if (!first.cells.every((cell) => formOf(cell) === "word")) return question;
  const choices: Question["choices"] = [
    {
      label: "It names the columns",
      preview: [`the name, in place of ${quoted(heading)}`],
      corrections: { headerRow: first.number },
    },
    {
      label: "It describes them",
      preview: ["(set aside)"],
      corrections: { dropRows: [first.number] },
    },
    { label: "It is data", preview: ["(missing)"], corrections: asMissing.corrections },
  ];
  const text = `Row ${first.number} has only words (${someNames(first.cells, 3)}). What is it?`;
  return { text, examples: [word], choices };
}
