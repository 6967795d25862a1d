export interface Unit {
  dimension: "length" | "area" | "share";
  /** In metres, square metres or wholes. */
  size: number;
}

const METRES = "m|met(?:er|re|ro)s?|mètres?";
const KILOMETRES = "kms?|kilom[eè]t(?:er|re|ro)s?|kilómetros?";
const MILES = "mi|miles?";
const FEET = "ft|feet|foot";
const squared = (length: string) => `(?:square|sq\\.?)[ -]?(?:${length})|(?:${length})\\^?[²2]`;

/** Areas come first, since "km²" begins with "km". */
const UNITS: [spellings: string, dimension: Unit["dimension"], size: number][] = [
  [squared(KILOMETRES), "area", 1e6],
  [squared(MILES), "area", 1609.344 ** 2],
  [squared(FEET), "area", 0.3048 ** 2],
  [squared(METRES), "area", 1],
  ["ha|hectares?|hektar|hectáreas?", "area", 1e4],
  ["acres?", "area", 4046.8564224],
  [KILOMETRES, "length", 1000],
  [MILES, "length", 1609.344],
  [FEET, "length", 0.3048],
  ["yds?|yards?", "length", 0.9144],
  ["cm|centimet(?:er|re)s?", "length", 0.01],
  [METRES, "length", 1],
  ["%|per ?cent(?:age)?(?: points?)?|pct", "share", 0.01],
];

const PATTERNS = UNITS.map(([spellings, dimension, size]) => ({
  pattern: new RegExp(`^(?:${spellings})(?![\\p{L}\\p{N}])`, "iu"),
  unit: { dimension, size },
}));

/** The unit that a text begins with. */
export function readUnit(text: string): { unit: Unit; length: number } | undefined {
  for (const { pattern, unit } of PATTERNS) {
    const found = pattern.exec(text)?.[0];
    if (found) return { unit, length: found.length };
  }
  return undefined;
}

/** What a rate is per, as a number that equal denominators share: "per 1,000", "per km²". */
export function readDenominator(text: string): number | undefined {
  const rest = /(?:\bper\b|\/) ?(.*)/i.exec(text)?.[1] ?? "";
  const [, digits, thousands] = /^(1[0,. ]*0|1|10+)(k\b)?/.exec(rest) ?? [];
  if (digits) return Number(digits.replace(/\D/g, "")) * (thousands ? 1000 : 1);
  const { unit } = readUnit(rest) ?? {};
  return unit ? -unit.size : /^thousand/i.test(rest) ? 1000 : undefined;
}

export interface Measure {
  unit?: Unit;
  /** A rate's denominator. */
  per?: number;
  /** The column counts in thousands or millions. */
  scale: number;
}

/** What a name such as `area_ha`, `Distance (km)` or `shops_per_km2` says of its numbers. */
export function measureOfName(name: string): Measure {
  const plain = name.replace(/^(distance|length|area)_(m2?)\(.*/s, "$2").replace(/[_()[\]]+/g, " ");
  const [measured = "", ...rate] = plain.split(/(?=\bper\b(?! ?cent)|\/)/i);
  const starts = [...measured.matchAll(/(?<=^|\s)\S|%/g)].map(({ index }) => index);
  return {
    unit: starts.map((start) => readUnit(measured.slice(start))?.unit).find(Boolean),
    per: readDenominator(rate.join("")),
    scale: /\bmillions?\b/i.test(measured) ? 1e6 : /\bthousands?\b/i.test(measured) ? 1e3 : 1,
  };
}
