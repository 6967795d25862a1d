import { count } from "../../base/text.ts";
import { identifier } from "../../duckdb/sql.ts";
import type { Question, Reading } from "../../wire/reading.ts";
import type { ImportJob } from "../reading/job.ts";
import { quoted, shareOf, someNames, type Table } from "../reading/table.ts";
import { type Angles, UNITS } from "./angles.ts";
import type { Axes } from "./axes.ts";
import { isNear, type LonLat, regionColumn } from "./regions.ts";
import type { Sampled } from "./sample.ts";

/** A sampled row's coordinates in each unit, and the country or state that it names. */
type Fix = Record<Angles, (number | null)[]> & { region: string | null };

interface Turn {
  words: string;
  apply<Part>(pair: [Part, Part], negated: (part: Part) => Part): [Part, Part];
  corrections(axes: Axes, reading: Reading): Reading;
}

const SAMPLE_ROWS = 200;

const negating = (negate: NonNullable<Reading["negate"]>, words: string): Turn => ({
  words,
  apply: ([x, y], negated) => [
    /longitude|both/.test(negate) ? negated(x) : x,
    /latitude|both/.test(negate) ? negated(y) : y,
  ],
  corrections: () => ({ negate }),
});

/** The ways in which two right numbers can give a wrong place. */
const TURNS = {
  none: negating("none", "as they are"),
  longitude: negating("longitude", "with the longitudes west"),
  latitude: negating("latitude", "with the latitudes south"),
  both: negating("both", "west and south"),
  swap: {
    words: "swapped",
    apply: ([x, y]) => [y, x],
    corrections: ({ names: [x, y] }, { axisOrder }) =>
      x === y
        ? { axisOrder: axisOrder === "lon-lat" ? "lat-lon" : "lon-lat" }
        : { longitude: y, latitude: x },
  } satisfies Turn,
};

const inRange = ([x, y]: (number | null)[]) =>
  x != null && y != null && x >= -180 && x <= 360 && Math.abs(y) <= 90;
const turned = (turn: Turn, [x, y]: (number | null)[]): LonLat =>
  turn.apply([x ?? Number.NaN, y ?? Number.NaN], (part) => -Math.abs(part));

function written([x, y]: LonLat): string {
  const side = (value: number, letters: string) =>
    `${Number(Math.abs(value).toFixed(4))}° ${letters[Number(value < 0)]}`;
  return inRange([x, y]) ? `${side(y, "NS")}, ${side(x, "EW")}` : "(nowhere)";
}

/** Settles what the two numbers count, and which way they point. Undefined if it has to ask. */
export async function inDegrees(
  table: Table,
  axes: Axes,
  columns: Sampled[],
  job: ImportJob,
): Promise<Axes | undefined> {
  const region = regionColumn(columns);
  const inUnits = Object.entries(UNITS).map(
    ([name, { toDegrees }]) => `[${toDegrees("x")}, ${toDegrees("y")}] AS ${name}`,
  );
  const fixes = await job.engine.rows<Fix>(
    `SELECT ${inUnits}, region FROM (SELECT ${axes.x}, ${axes.y}, ${region ? `${identifier(region.name)}::VARCHAR` : "NULL"}
       FROM (FROM (${table.select}) LIMIT ${SAMPLE_ROWS * 10})) AS sampled(x, y, region)
     WHERE isfinite(x + y) LIMIT ${SAMPLE_ROWS}`,
    { signal: job.signal },
  );
  const ask = (text: string, choices: [string, Reading, (fix: Fix) => LonLat][]): undefined => {
    const some = fixes.slice(0, 3);
    const question: Question = {
      text,
      columns: [...new Set(axes.names)],
      examples: some.map(({ degrees: [x, y] }) => `${y}, ${x}`),
      choices: choices.map(([label, corrections, place]) => ({
        label,
        preview: some.map((fix) => written(place(fix))),
        corrections,
      })),
    };
    table.questions.push(question);
  };

  const units = job.reading.angles ? [job.reading.angles] : unitsOf(fixes, axes);
  const [unit = "degrees"] = units;
  if (units.length > 1) {
    return ask(
      "The coordinates are too large for degrees. What do they count? If it is metres or feet, give their coordinate system.",
      units.map((angles) => [
        `They are ${UNITS[angles].words}`,
        { angles },
        (fix) => turned(TURNS.none, fix[angles]),
      ]),
    );
  }
  if (unit !== "degrees") {
    table.reading.angles = unit;
    const isShown = job.reading.angles || axes.signed || /^e\d/.test(unit);
    table[isShown ? "notes" : "doubts"].push(`Read the coordinates as ${UNITS[unit].words}.`);
  }
  const choice = (label: string, turn: Turn, corrections = turn.corrections(axes, table.reading)) =>
    [label, corrections, (fix: Fix) => turned(turn, fix[unit])] satisfies Parameters<
      typeof ask
    >[1][0];

  const { negate, longitude, axisOrder } = job.reading;
  const byRegion =
    negate || !region ? undefined : turnToward(region.name, fixes, unit, axes, table, job.reading);
  const turn = negate ? TURNS[negate] : byRegion;
  if (!turn && axes.open === "letter O") {
    return ask('Does the "O" of the longitudes mean west (oeste, ouest), or east (Ost)?', [
      choice("West", TURNS.longitude),
      choice("East", TURNS.none),
    ]);
  }
  if (!turn && axes.open === "order") {
    return ask("Which of the two numbers comes first?", [
      choice("Latitude", TURNS.none, { axisOrder: "lat-lon" }),
      choice("Longitude", TURNS.swap),
    ]);
  }
  const fits = (way: Turn) => shareOf(fixes, (fix) => inRange(turned(way, fix[unit])));
  if (!turn && !longitude && !axisOrder && fits(TURNS.none) < 0.5 && fits(TURNS.swap) > 0.5) {
    return ask("Latitude and longitude look swapped. Are they?", [
      choice("Swap them", TURNS.swap),
      choice("Keep a plain table", TURNS.none, { geometry: "none" }),
    ]);
  }
  if (turn && turn !== TURNS.none)
    Object.assign(table.reading, turn.corrections(axes, table.reading));
  const { toDegrees } = UNITS[unit];
  const [x, y] = (turn ?? TURNS.none).apply(
    [toDegrees(axes.x), toDegrees(axes.y)],
    (part) => `-abs(${part})`,
  );
  const [first, second] = axes.names;
  return { x, y, names: turn === TURNS.swap ? [second, first] : axes.names };
}

/** The units in which the sample lies on Earth: one if the file shows it, and several if not. */
function unitsOf(fixes: Fix[], { names, signed }: Axes): Angles[] {
  const fits = (unit: Angles) => shareOf(fixes, (fix) => inRange(fix[unit])) >= 0.9;
  const scale = /e([67])\b/i.exec(names[1])?.[1];
  const swapped = shareOf(fixes, ({ degrees: [x = null, y = null] }) => inRange([y, x]));
  if (swapped > 0.5 || shareOf(fixes, (fix) => inRange(fix.degrees)) >= 0.5) return ["degrees"];
  if (scale) return [scale === "6" ? "e6" : "e7"];
  if (!/lat|breit/i.test(names[1])) return ["degrees"];
  if (fits("ddmm")) return ["ddmm"];
  if (signed && fits("ddmmss")) return ["ddmmss"];
  // Northings in metres stay below this.
  const isVast = fixes.every(
    ({ degrees }) =>
      degrees.some((part) => Math.abs(part ?? 0) > 2e7) && degrees.every(Number.isInteger),
  );
  const scaled = (["e7", "e6", "semicircles"] as const).filter(fits);
  return isVast && scaled.length > 1 ? scaled : ["degrees"];
}

/** Points that miss the country or state in their own row, and lie in it once they are turned. */
function turnToward(
  column: string,
  fixes: Fix[],
  unit: Angles,
  axes: Axes,
  { doubts }: Table,
  given: Reading,
): Turn | undefined {
  const known = fixes.filter(({ region }) => region && isNear(region, [0, 0]) !== undefined);
  const lands = (turn: Turn) => (fix: Fix) => isNear(fix.region ?? "", turned(turn, fix[unit]));
  const maySwap = !given.longitude && !given.axisOrder;
  const turns = [
    ...(axes.signed ? [] : [TURNS.longitude, TURNS.latitude, TURNS.both]),
    ...(maySwap ? [TURNS.swap] : []),
  ];
  const missing = known.filter((fix) => !lands(TURNS.none)(fix));
  if (missing.length * 2 <= known.length) {
    const strays = missing.filter((fix) => turns.some((turn) => lands(turn)(fix)));
    if (strays.length) {
      const examples = someNames(
        strays.map((fix) => `${written(turned(TURNS.none, fix[unit]))} for ${fix.region}`),
        2,
      );
      doubts.push(
        `At least ${count(strays.length, "point")} missed the place named in ${quoted(column)}, by a sign or a swap, and stayed so: ${examples}.`,
      );
    }
    return known.length ? TURNS.none : undefined;
  }
  const turn = turns.find((way) => shareOf(known, lands(way)) >= 0.8);
  if (turn) {
    doubts.push(
      `The coordinates miss the places named in ${quoted(column)} unless they are read ${turn.words}, so they were.`,
    );
  }
  return turn;
}
