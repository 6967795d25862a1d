import { count } from "../../base/text.ts";
import { literal } from "../../duckdb/sql.ts";
import { quoted, shareOf, someNames } from "../reading/table.ts";
import { FORMS, type FormName, formOf, kindOf } from "./forms.ts";
import { isMark } from "./marks.ts";
import { namesIdentifier } from "./names.ts";
import { cellsIn, has, ofKind, type Profile, type Tally } from "./profile.ts";
import type { Verdict } from "./verdict.ts";

type Kind = "number" | "date";

const MAX_UNKNOWN_MARKS = 5;
/** "<5" says that a count is withheld for being small. */
const CENSORED = /^[<>≤≥]=? ?\d[\d.,]*$/;

/**
 * What becomes of the cells that are no number, or no date, in a column of those. With `sql`, they
 * are missing, and it gives the other cells. Without, the column has to stay text.
 */
export function gapsIn(column: Profile, kind: Kind, others: Profile[], forced: boolean): Verdict {
  const { cell, name, tallies } = column;
  const fitting = ofKind(column, kind);
  const misfits = tallies.filter((tally) => !fitting.includes(tally));
  if (misfits.length === 0) return { sql: cell };
  const unknown = misfits.filter(({ form, tag }) => form !== "word" || !isMark(tag));
  const said = (marks: Tally[]) => {
    const written = marks.filter(({ example }) => example);
    const examples = someNames(written.map(({ example }) => example).sort());
    return (
      written.length > 0 && `Read as missing, ${count(cellsIn(written), "cell")} of ${examples}`
    );
  };
  if (forced) {
    const patterns = Object.values(FORMS).flatMap((form) =>
      form.kind === kind || (kind === "number" && form.kind === "code") ? [form.pattern] : [],
    );
    const sql = `if(regexp_full_match(${cell}, ${literal(patterns.join("|"))}, 'i'), ${cell}, NULL)`;
    return { sql, notes: [said(misfits.filter(({ form }) => form !== "code"))] };
  }

  const sql = `if(${cell} IN (${misfits.map(({ tag }) => literal(tag))}), NULL, ${cell})`;
  const known = misfits.filter((tally) => !unknown.includes(tally));
  const [first] = unknown;
  if (!first) return { sql, notes: [said(known)] };
  if (has(column, "code") && kind === "number") return { notes: ["Kept as text, being codes"] };
  const areWords =
    unknown.length <= MAX_UNKNOWN_MARKS && unknown.every(({ form }) => form === "word");
  const share = cellsIn(fitting) / (cellsIn(fitting) + cellsIn(unknown));
  if (areWords && share >= 1 / 3 && areMarks(unknown, column, others))
    return { sql, notes: [said(known)], doubts: [said(unknown)] };
  if (share < 0.5) return {};

  const cells = `${count(cellsIn(unknown), "cell")} such as ${quoted(first.example)}`;
  const mayBeMarks = unknown.every(({ form, example }) =>
    form === "word"
      ? areWords && share >= 2 / 3 && example.length > 3 && isLarge(column)
      : CENSORED.test(example),
  );
  if (!mayBeMarks || namesIdentifier(name))
    return { notes: [`Kept as text, with no ${kind} in ${cells}`] };
  const examples = [
    fitting[0]?.example ?? "",
    ...unknown.slice(0, 2).map(({ example }) => example),
  ];
  const choices = [
    {
      label: "Read those cells as missing",
      preview: examples.map((example, at) => (at ? "(missing)" : example)),
      corrections: { types: { [name]: kind } },
    },
    {
      label: "Keep the column as text",
      preview: examples,
      corrections: { types: { [name]: "text" as const } },
    },
  ];
  return {
    question: {
      text: `There is no ${kind} in ${cells}. Is the figure missing there?`,
      examples,
      choices,
    },
  };
}

const MEASURED: FormName[] = [
  "point",
  "comma",
  "eitherPoint",
  "eitherComma",
  "dressedPoint",
  "dressedComma",
];

/** Floors, sizes and grades mix words with small whole numbers. Measurements do not. */
function areMarks(words: Tally[], column: Profile, others: Profile[]): boolean {
  if (namesIdentifier(column.name)) return false;
  const isShared = ({ tag }: Tally) =>
    tag.length > 3 &&
    others.some(
      (other) =>
        other !== column &&
        ofKind(other, "number").length > 0 &&
        other.tallies.some((tally) => tally.form === "word" && tally.tag === tag),
    );
  return has(column, ...MEASURED) || words.every(isShared);
}

function isLarge({ sample }: Profile): boolean {
  const fitting = sample.slice(0, 100).filter((cell) => kindOf(formOf(cell)));
  return shareOf(fitting, (cell) => cell.length > 1) > 0.7;
}
