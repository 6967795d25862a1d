import type { Question, Reading } from "../../wire/reading.ts";
import { type Findings, someNames } from "../reading/table.ts";

/** What a recogniser makes of one column. Its sentences are ended with the columns they are true of. */
export interface Verdict {
  /** SQL for the column. Absent: it stays as it is. */
  sql?: string;
  /** Further columns, as SQL by name. */
  added?: Record<string, string>;
  notes?: (string | false | undefined)[];
  doubts?: (string | false | undefined)[];
  question?: Omit<Question, "columns">;
  reading?: Reading;
}

/** Says each thing once, and asks each question once, whatever the number of columns. */
export function record(verdicts: Map<string, Verdict>, found: Findings): void {
  for (const list of ["notes", "doubts"] as const) {
    const columns = new Map<string, string[]>();
    for (const [name, verdict] of verdicts) {
      for (const sentence of verdict[list] ?? [])
        if (sentence) columns.set(sentence, [...(columns.get(sentence) ?? []), name]);
    }
    for (const [sentence, names] of columns) found[list].push(`${sentence}: ${someNames(names)}.`);
  }
  const asked = new Map<string, Question>();
  for (const [name, { question, reading }] of verdicts) {
    const missing = reading?.missing && {
      missing: { ...found.reading.missing, ...reading.missing },
    };
    found.reading = { ...reading, ...found.reading, ...missing };
    if (!question) continue;
    const key = JSON.stringify(question.choices.map(({ corrections }) => corrections));
    const earlier = asked.get(key) ?? { ...question, columns: [] };
    asked.set(key, { ...earlier, columns: [...earlier.columns, name] });
  }
  found.questions.push(...asked.values());
}

/** A correction for one column, whose name the user may have typed in any letter case. */
export function forColumn<Choice>(
  byName: Record<string, Choice> | undefined,
  name: string,
): Choice | undefined {
  return Object.entries(byName ?? {}).findLast(
    ([key]) => key.trim().toLowerCase() === name.toLowerCase(),
  )?.[1];
}
