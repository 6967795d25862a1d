import { literal } from "../../duckdb/sql.ts";
import type { Reading } from "../../wire/reading.ts";
import { COMPASS } from "./pairs.ts";

export type Angles = NonNullable<Reading["angles"]>;

const PART = String.raw`\d+(\.\d+)?`;
const SIGN = String.raw`([°º˚⁰˙*:'′’‘´"″”“\s-]|\x60|DEG|MIN|SEC)`;
const LETTER = String.raw`(${Object.values(COMPASS).join("|")}|O)(\.? ?[ШД]\.?)?`;
/** Degrees, perhaps minutes and seconds, with any marks between them and a letter on either side. */
const ANGLE = String.raw`(${LETTER})?\s*[-+]?${PART}(${SIGN}+${PART}){0,2}${SIGN}*(${LETTER})?`;

/** SQL for a coordinate written as text: "48,2", "16.4 E", 48°12'30"N or "N 47 36.372". */
export function angleIn(cell: string): string {
  const spaced = String.raw`regexp_replace(${cell}, '(\d)d\s*(\d+)m\s*([\d.]+)s', '\1 \2 \3')`;
  const text = `upper(translate(trim(${spaced}), ',−–', '.--'))`;
  const part = (place: number) => `regexp_extract_all(angle, '${PART}')[${place}]::DOUBLE`;
  const [minutes, seconds] = [2, 3].map((place) => `coalesce(${part(place)}, 0)`);
  const isNegative = String.raw`regexp_matches(angle, '^[^\d]*-|(^|[^\pL])(${COMPASS.south}|${COMPASS.west})([^\pL]|$)')`;
  return `coalesce(TRY_CAST(${cell} AS DOUBLE), list_transform([${text}], lambda angle:
    CASE WHEN regexp_full_match(angle, ${literal(ANGLE)}) AND greatest(${minutes}, ${seconds}) <= 60
      THEN if(${isNegative}, -1, 1) * (${part(1)} + ${minutes} / 60 + ${seconds} / 3600) END)[1])`;
}

/** SQL that is true of a cell with the letter O, which `angleIn` takes for east. */
export const hasO = (cell: string): string =>
  String.raw`regexp_matches(${cell}, '(?i)(^|[^\pL])O([^\pL]|$)')`;

/** The compass letter or word of a cell, in capitals. */
export function letterOf(cell: string): string | undefined {
  const words = cell.toUpperCase().match(/[\p{Lu}]+/gu) ?? [];
  return words.find((word) => new RegExp(`^${LETTER}$`, "u").test(word));
}

export const points = (letter: string | undefined, to: keyof typeof COMPASS): boolean =>
  COMPASS[to].split("|").includes(letter ?? "");

interface Unit {
  words: string;
  /** SQL for a number of this unit, in degrees. */
  toDegrees(number: string): string;
}

const sixtieths = (number: string, scale: number) =>
  `if(abs(${number}) % ${scale * 100} <= ${scale * 60}, abs(${number}) % ${scale * 100} // ${scale}, NULL)`;

export const UNITS: Record<Angles, Unit> = {
  degrees: { words: "degrees", toDegrees: (number) => number },
  ddmm: {
    words: "degrees and minutes run together",
    toDegrees: (number) =>
      `(trunc(${number} / 100) + sign(${number}) * ${sixtieths(number, 1)} / 60)`,
  },
  ddmmss: {
    words: "degrees, minutes and seconds run together",
    toDegrees: (number) =>
      `(trunc(${number} / 10000) + sign(${number}) * (floor(${sixtieths(number, 100)}) / 60 + ${sixtieths(number, 1)} / 3600))`,
  },
  e6: { words: "millionths of a degree", toDegrees: (number) => `(${number} / 1e6)` },
  e7: { words: "ten-millionths of a degree", toDegrees: (number) => `(${number} / 1e7)` },
  semicircles: { words: "semicircles", toDegrees: (number) => `(${number} * 180 / 2147483648)` },
};
