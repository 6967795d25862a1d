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

/** What the cells of all columns show, unless they disagree. True numbers say nothing of typed text. */
export function fileMark(columns: Profile[]): Mark | undefined {
  const evidence = columns.filter(
    ({ name, declared }) => declared !== "number" && !namesCode(name),
  );
  const shown = evidence.map(ownMark).filter((mark) => mark === "." || mark === ",");
  return new Set(shown).size === 1 ? shown[0] : undefined;
}

export interface DecimalEvidence {
  columns: Profile[];
  fileMark?: Mark;
  /** The user's choice, and the file's separator. */
  reading: Reading;
}

/** Undefined if its cells use both marks for decimals. */
export function decimalOf(column: Profile, evidence: DecimalEvidence): Decimal | undefined {
  const { columns, reading } = evidence;
  const shown = (mark: Mark): Decimal => ({ mark, certainty: "shown" });
  const own = ownMark(column);
  if (own === "mixed") return undefined;
  const settled = own ?? reading.decimal;
  if (settled) return shown(settled);
  if (!has(column, "eitherPoint", "eitherComma")) return shown(evidence.fileMark ?? ".");
  const written = eitherMark(column);
  const names = columns.map(({ name }) => name);
  if (written && coordinatePairs(names, true).flatMap(Object.values).includes(column.name))
    return shown(written);
  if (evidence.fileMark) return shown(evidence.fileMark);

  // Semicolons are for languages whose decimal mark is a comma.
  const usual: Mark = reading.separator === ";" ? "," : ".";
  const grouping = new Set(columns.filter(looksGrouped).map(eitherMark));
  const [groups] = grouping.size === 1 ? grouping : [];
  if (groups) {
    const mark = other(groups);
    const isSeconded = mark === usual || columns.some((one) => eitherMark(one) === mark);
    return { mark, certainty: isSeconded ? "guessed" : "open" };
  }
  const marks = new Set(columns.map(eitherMark));
  if (usual === ",") return { mark: ",", certainty: marks.has(",") ? "guessed" : "open" };
  if (written === ".") return shown(".");
  return { mark: ".", certainty: reading.separator === "," || marks.has(".") ? "guessed" : "open" };
}
