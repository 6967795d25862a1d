import { identifier } from "../../duckdb/sql.ts";
import { wordsOf } from "../columns/names.ts";
import { type Findings, quoted, shareOf } from "../reading/table.ts";
import { angleIn, hasO, letterOf, points } from "./angles.ts";
import { COMPASS, WHOLE_DEGREES } from "./pairs.ts";
import type { Sampled } from "./sample.ts";

/** One coordinate, gathered from its own column, those beside it, and its name. */
export interface Axis {
  sql: string;
  /** The other columns that went into it. */
  parts: string[];
  signed: boolean;
  /** It is marked O, and nothing says whether that is east or west. It was left as east. */
  hasOpenO: boolean;
}

const SIDES = { x: ["east", "west"], y: ["north", "south"] } as const;
const MINUTES = /^(m|min(ute|uto)?[sn]?)$/;
const SECONDS = /^(s|se[ckg](ond|unde|undo|onde)?[sn]?)$/;

const numberIn = ({ name, type }: Sampled) =>
  type === "VARCHAR" ? angleIn(identifier(name)) : `TRY_CAST(${identifier(name)} AS DOUBLE)`;

export function axisFrom(
  axis: "x" | "y",
  column: Sampled,
  other: Sampled,
  columns: Sampled[],
  { notes }: Findings,
): Axis {
  const [minutes, seconds] = sixtieths(column, columns);
  let sql = numberIn(column);
  if (minutes) {
    const parts = [
      `abs(${numberIn(minutes)})`,
      `coalesce(abs(${seconds ? numberIn(seconds) : 0}), 0)`,
    ];
    const fraction = `if(greatest(${parts}) <= 60, ${parts[0]} / 60 + ${parts[1]} / 3600, NULL)`;
    sql = `(if(signbit(${sql}) OR ${numberIn(minutes)} < 0, -1, 1) * (abs(${sql}) + ${fraction}))`;
    notes.push(
      `Added to ${quoted(column.name)} the minutes in ${quoted(minutes.name)}${seconds ? ` and the seconds in ${quoted(seconds.name)}` : ""}.`,
    );
  }

  const [, negative] = SIDES[axis];
  const side = sideColumn(axis, column, other, columns);
  const own = column.type === "VARCHAR" ? column.cells.map(letterOf) : [];
  const inName = letterInName(column, columns);
  const letters = [...own, ...(side?.cells.map(letterOf) ?? []), inName].filter(Boolean);
  const meaningOfO = axis === "x" && letters.includes("O") ? eastOrWest(column, letters) : "east";
  const negatives = `${COMPASS[negative]}${meaningOfO === "west" ? "|O" : ""}`;
  const signs: string[] = [];
  if (side) {
    signs.push(`regexp_full_match(upper(trim(${identifier(side.name)})), '${negatives}')`);
    notes.push(`Took the hemisphere of ${quoted(column.name)} from ${quoted(side.name)}.`);
  }
  if (meaningOfO === "west" && own.includes("O")) signs.push(hasO(identifier(column.name)));
  // Under "Longitude (W)", minus signs show that the signs are already right.
  if (
    negatives.split("|").includes(inName ?? "") &&
    !side &&
    !column.cells.some((cell) => /^-/.test(cell))
  ) {
    signs.push("true");
    notes.push(`Took ${quoted(column.name)} to be ${negative}, as its name says.`);
  }
  return {
    sql: signs.length ? `if(${signs.join(" OR ")}, -abs(${sql}), ${sql})` : sql,
    parts: [minutes, seconds, side].flatMap((part) => part?.name ?? []),
    signed: letters.length > 0 && meaningOfO !== undefined,
    hasOpenO: meaningOfO === undefined,
  };
}

/** Ost and oost, or oeste, ouest and ovest: by the other letters, or by the name's language. */
function eastOrWest(
  { name }: Sampled,
  letters: (string | undefined)[],
): "east" | "west" | undefined {
  if (letters.some((letter) => points(letter, "west"))) return "east";
  if (letters.some((letter) => points(letter, "east"))) return "west";
  if (/longitud/i.test(name)) return "west";
  return /l(ä|ae|e)ng/i.test(name) ? "east" : undefined;
}

/** "Longitude (W)", but not a box's `lon_west` beside its `lon_east`. */
function letterInName({ name }: Sampled, columns: Sampled[]): string | undefined {
  const [, ...words] = wordsOf(name);
  const letter = letterOf(words.at(-1) ?? "");
  const stem = (text: string) => wordsOf(text).slice(0, -1).join();
  const isOneOfSeveral = columns.some((one) => one.name !== name && stem(one.name) === stem(name));
  const isRange = words.filter((word) => letterOf(word)).length > 1;
  return isOneOfSeveral || isRange ? undefined : letter;
}

/** The columns that belong with `column`: those named after it, and the next few if they name no axis. */
function companions(column: Sampled, columns: Sampled[]): Sampled[] {
  const isOwn = (word: string) => !WHOLE_DEGREES.test(word);
  const stem = wordsOf(column.name).filter(isOwn);
  const at = columns.indexOf(column);
  return columns.filter((one, index) => {
    const words = wordsOf(one.name);
    const isNamed =
      stem.length > 0 &&
      stem.every((word) => words.some((its) => its.slice(0, 3) === word.slice(0, 3)));
    const isBare = words.every((word) =>
      [MINUTES, SECONDS, /^\d$/].some((part) => part.test(word)),
    );
    return one !== column && (isNamed || (isBare && index > at && index <= at + 3));
  });
}

/** The columns of minutes and seconds beside one of whole degrees. */
function sixtieths(column: Sampled, columns: Sampled[]): (Sampled | undefined)[] {
  if (shareOf(column.cells, (cell) => /^-?\d{1,3}(\.0)?°?$/.test(cell)) < 0.7) return [];
  const isSixtieths = ({ cells }: Sampled) =>
    shareOf(cells, (cell) => Math.abs(Number.parseFloat(cell)) <= 60) >= 0.7;
  return [MINUTES, SECONDS].map((unit) =>
    companions(column, columns).find(
      (one) => wordsOf(one.name).some((word) => unit.test(word)) && isSixtieths(one),
    ),
  );
}

/** N and S may also be no and sí, or a bus's heading. So both axes must have one, or its name say so. */
function sideColumn(
  axis: "x" | "y",
  column: Sampled,
  other: Sampled,
  columns: Sampled[],
): Sampled | undefined {
  const holding = (along: "x" | "y") =>
    columns.filter(({ cells }) => {
      const sides = `${SIDES[along].map((side) => COMPASS[side]).join("|")}${along === "x" ? "|O" : ""}`;
      return shareOf(cells, (cell) => new RegExp(`^(${sides})$`, "i").test(cell)) >= 0.9;
    });
  const distance = (one: Sampled, from: Sampled) =>
    Math.abs(columns.indexOf(one) - columns.indexOf(from) - 0.25);
  const [nearest] = holding(axis).sort((a, b) => distance(a, column) - distance(b, column));
  if (!nearest) return undefined;
  const name = wordsOf(nearest.name).join("");
  const isNamed = /hemi|^(ns|sn|ew|we|eo|ow)$|^(gps)?(lat|lon|lng)/.test(name);
  const isTwinned = holding(axis === "x" ? "y" : "x").some((one) => distance(one, other) < 4);
  const hasSigns = [column, other].some(({ cells }) => cells.some((cell) => cell.startsWith("-")));
  return isNamed || (isTwinned && distance(nearest, column) < 4 && !hasSigns) ? nearest : undefined;
}
