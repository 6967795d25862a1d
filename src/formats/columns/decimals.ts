import type { Reading } from "../../wire/reading.ts";
import { coordinatePairs } from "../location/pairs.ts";
import { formOf } from "./forms.ts";
import { namesCode } from "./names.ts";
import { has, type Profile } from "./profile.ts";

export type Mark = "." | ",";

export interface Decimal {
  mark: Mark;
  /** `shown` by the file; `guessed` on lesser evidence; or `open`, and `mark` only a stand-in. */
  certainty: "shown" | "guessed" | "open";
}

const other = (mark: Mark): Mark => (mark === "." ? "," : ".");

/** The mark that a column's own cells allow: none if they allow both, and "mixed" if neither. */
function ownMark(column: Profile): Mark | "mixed" | undefined {
  const point = has(column, "point", "dressedPoint", "groupedByCommas");
  const comma = has(column, "comma", "dressedComma", "groupedByPoints");
  if (point || comma) return point && comma ? "mixed" : point ? "." : ",";
  return column.declared === "number" ? "." : undefined;
}

/** The one mark in a column whose marked cells are all like 1.234. */
function eitherMark(column: Profile): Mark | undefined {
  const [point, comma] = [has(column, "eitherPoint"), has(column, "eitherComma")];
  return point === comma ? undefined : point ? "." : ",";
}

/** Whoever writes 948 and not 948.000 does not write 12.870 for 12.87. */
function looksGrouped({ sample }: Profile): boolean {
  return (
    sample.some((cell) => /^-?[1-9]\d{0,2}$/.test(cell)) &&
    sample.some((cell) => /\d[.,]\d\d0$/.test(cell) && formOf(cell).startsWith("either"))
  );
}

/** What is known of a whole table, for deciding on one of its columns. */
export interface Evidence {
  columns: Profile[];
  /** The user's choices, and the file's separator. */
  reading: Reading;
  /** The decimal mark that its columns show, unless they disagree. */
  shownMark?: Mark;
  /** The mark that its columns seem to put between thousands, unless they disagree. */
  groupMark?: Mark;
  /** The marks of columns whose marked cells are all like 1.234. */
  eitherMarks: Set<Mark | undefined>;
  coordinates: string[];
}

export function evidenceOf(columns: Profile[], reading: Reading): Evidence {
  const agreed = (marks: (Mark | "mixed" | undefined)[]) => {
    const found = new Set(marks.filter((mark) => mark === "." || mark === ","));
    return found.size === 1 ? [...found][0] : undefined;
  };
  // True numbers say nothing of the text that was typed beside them.
  const typed = columns.filter(({ name, declared }) => declared !== "number" && !namesCode(name));
  const names = columns.map(({ name }) => name);
  return {
    columns,
    reading,
    shownMark: agreed(typed.map(ownMark)),
    groupMark: agreed(
      typed.filter((column) => eitherMark(column) && looksGrouped(column)).map(eitherMark),
    ),
    eitherMarks: new Set(typed.map(eitherMark)),
    coordinates: coordinatePairs(names, true).flatMap(Object.values),
  };
}

/** Undefined if its cells use both marks for decimals. */
export function decimalOf(column: Profile, evidence: Evidence): Decimal | undefined {
  const { reading, shownMark, groupMark, eitherMarks, coordinates } = evidence;
  const shown = (mark: Mark): Decimal => ({ mark, certainty: "shown" });
  const guessedIf = (isLikely: boolean, mark: Mark): Decimal => ({
    mark,
    certainty: isLikely ? "guessed" : "open",
  });
  const own = ownMark(column);
  if (own === "mixed") return undefined;
  const written = eitherMark(column);
  const isCoordinate = coordinates.includes(column.name);
  const settled = own ?? reading.decimal ?? (isCoordinate ? written : undefined) ?? shownMark;
  if (settled || !has(column, "eitherPoint", "eitherComma")) return shown(settled ?? ".");

  // Semicolons are for languages whose decimal mark is a comma.
  const usual: Mark = reading.separator === ";" ? "," : ".";
  if (groupMark) {
    const mark = other(groupMark);
    return guessedIf(mark === usual || eitherMarks.has(mark), mark);
  }
  if (usual === ",") return guessedIf(eitherMarks.has(","), ",");
  if (written === ".") return shown(".");
  return guessedIf(reading.separator === "," || eitherMarks.has("."), ".");
}
