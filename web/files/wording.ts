import type { Imported } from "../../src/wire/files.ts";

/** The notes repeat each doubt and question, for programs. The page shows those in their own way. */
export function sentencesOf({
  notes,
  doubts,
  questions,
}: Pick<Imported, "notes" | "doubts" | "questions">): { notes: string; doubts: string } {
  const isAsked = (sentence: string) => questions.some(({ text }) => sentence.startsWith(text));
  return {
    notes: notes.filter((note) => !doubts.includes(note) && !isAsked(note)).join(" "),
    doubts: doubts.filter((doubt) => !isAsked(doubt)).join(" "),
  };
}
