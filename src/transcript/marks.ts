import type { Claim } from "../wire/claims.ts";
import { type Passage, withMarks } from "./passages.ts";

/** The three ways that a figure can look. */
export type Look = "traced" | "wrong" | "unchecked";

export function lookOf({ status, reason }: Claim): Look {
  if (status !== "unsupported") return "traced";
  return reason === "contradicted" ? "wrong" : "unchecked";
}

/** What stands beside a flagged figure, wherever its words go. */
export function flagOf(claim: Claim): string | undefined {
  const look = lookOf(claim);
  if (look === "traced") return undefined;
  if (look === "unchecked") return "(not checked)";
  return typeof claim.source?.value === "boolean"
    ? "(the data does not bear this out)"
    : `(the data gives ${claim.source?.gives})`;
}

/** A claim's verdict, as a sentence. */
export function verdictOf({ status, reason, source }: Claim): string {
  if (!source || reason === "uncited") return "Not checked: no query was given for it.";
  switch (reason) {
    case "failed":
      return `Not checked. ${source.gives ? `Its query gives ${source.gives}, and its text cannot be read as one such value.` : "Its query did not give one value."}`;
    case "not_data":
      return "Not checked: a model typed this value, or read it from a picture.";
    case "other_row":
      return `Not checked: the words before it name one row, and its query reads another (${source.how}).`;
    case "contradicted":
      return `Wrong: the data gives ${source.gives} for ${source.how}.`;
    default:
      return `${status === "derived" ? "Worked out from data" : "Traced to data"}: ${source.how}.`;
  }
}

/** Every digit, in groups unless it could be a year. */
const CONSTANT = new Intl.NumberFormat("en", { useGrouping: "min2", maximumSignificantDigits: 15 });

/** "Uses 0.6, 0.4 (as asked) and 500 (the model's choice)." */
export function assumptionsOf({ source }: Claim): string | undefined {
  const parts = Object.entries({ user: "as asked", model: "the model's choice" }).flatMap(
    ([who, whose]) => {
      const values = (source?.assumptions ?? []).filter(({ from }) => from === who);
      return values.length > 0
        ? `${values.map(({ value }) => CONSTANT.format(value)).join(", ")} (${whose})`
        : [];
    },
  );
  return parts.length > 0 ? `Uses ${parts.join(" and ")}.` : undefined;
}

/** One source of an answer. Figures that were got in the same way share it. */
export interface Note {
  claims: [Claim, ...Claim[]];
  /** "the number of rows in Cafes within 250 m; Overture places 2026-12." */
  text: string;
}

/** The numbered sources of some claims, and each doubt with the numbers of those that rest on it. */
export function notesOf(claims: Claim[]): {
  notes: Note[];
  doubts: [doubt: string, notes: number[]][];
} {
  const groups = new Map<string, Note["claims"]>();
  for (const claim of claims.filter((each) => lookOf(each) !== "unchecked")) {
    const how = [`${claim.source?.how}.`, assumptionsOf(claim)].filter(Boolean).join(" ");
    groups.set(how, [...(groups.get(how) ?? []), claim] as Note["claims"]);
  }
  const notes = [...groups].map(([text, group]) => ({ claims: group, text }));
  const doubts = new Map<string, number[]>();
  for (const [index, note] of notes.entries()) {
    for (const doubt of new Set(note.claims.flatMap(({ source }) => source?.doubts ?? [])))
      doubts.set(doubt, [...(doubts.get(doubt) ?? []), index + 1]);
  }
  return { notes, doubts: [...doubts] };
}

/** What a note is about, without Markdown's stars. For a wrong figure, that is the data's value. */
export function figuresOf({ claims }: Note): string {
  const figures = claims.map((claim) => {
    const text = claim.text.replaceAll("*", "");
    if (lookOf(claim) !== "wrong") return text;
    return typeof claim.source?.value === "boolean"
      ? `Not “${text}”`
      : `${claim.source?.gives}, not ${text}`;
  });
  return [...new Set(figures)].join(", ");
}

/** An answer as plain text that keeps its marks: numbered sources, and a flag beside what is not traced. */
export function markedText(passages: Pick<Passage, "text" | "claims">[]): string {
  const { notes, doubts } = notesOf(passages.flatMap(({ claims }) => claims));
  const mark = (claim: Claim, shown: string) => {
    const number = notes.findIndex(({ claims }) => claims.includes(claim)) + 1;
    return [shown, flagOf(claim), number > 0 && `[${number}]`].filter(Boolean).join(" ");
  };
  const footer = [
    ...notes.map((note, index) => `[${index + 1}] ${figuresOf(note)}: ${note.text}`),
    ...doubts.map(([doubt, numbers]) => `Doubt on [${numbers.join(", ")}]: ${doubt}`),
  ];
  return [...passages.map((passage) => withMarks(passage, mark).trim()), footer.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}
