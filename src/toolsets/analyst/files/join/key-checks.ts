import { Problem } from "../../../../base/problem.ts";
import { asking } from "../../../../base/question.ts";
import type { Job } from "../../../../duckdb/parquet.ts";
import { namesCode } from "../../../../formats/columns/names.ts";
import {
  compare,
  coverage,
  type Fit,
  hitCount,
  type KeyRequest,
  labelsOf,
  type Sides,
} from "./fits.ts";
import { isTownHeader } from "./headers.ts";

interface Choice {
  key: Fit;
  /** The fits that could have been the key, and all of them. */
  ranked: Fit[];
  fits: Fit[];
  asked: KeyRequest;
  sides: Sides;
}

/** A column that is about these boundaries has at least this share of its values among them. */
const MOST = 0.8;

/** Throws a question where the key could as well mean something else. Gives any doubts that remain. */
export async function checkKey(choice: Choice, job: Job): Promise<string[]> {
  const { key, fits, asked } = choice;
  const others = fits.filter(
    (fit) =>
      isOtherColumn(fit, key) &&
      !isBareNumber(fit) &&
      !namesTowns(fit, key) &&
      coverage(fit) >= MOST,
  );
  const telling = others.filter(({ scheme }) => scheme.role === "name" || scheme.role === "parent");
  const bearsOut = (fit: Fit) => compare(key, fit).agreed >= hitCount(key) / 2;
  const isConfirmed = telling.some((fit) => fit.scheme.role === "name" && bearsOut(fit));
  const contrary =
    key.scheme.role === "code" &&
    !telling.some(bearsOut) &&
    telling.find((fit) => differs(key, fit));
  if (asked.boundaryOn.length > 0) {
    return contrary
      ? [
          `${nameOf(key)} was read as ${key.scheme.name}, though ${nameOf(contrary)} names other places on most rows.`,
        ]
      : [];
  }

  const rival = contrary || (!isConfirmed && rivalScheme(choice)) || rivalColumn(choice);
  if (rival) throw await askWhich(choice, rival, job);
  refuseOtherKind(choice);
  const isAskedFor = asked.on.length > 0 && !choice.sides.boundaries.builtIn;
  return isBareNumber(key) && !isConfirmed && !isAskedFor
    ? [
        `${nameOf(key)} was read as the boundaries' ${key.scheme.name}, and nothing else in the table bears that out.`,
      ]
    : [];
}

/** Digits under a header such as "id", which may number anything. */
export function isBareNumber({ reading, scheme, cells }: Fit): boolean {
  const isPointedTo = (name: string) =>
    namesCode(name) ||
    scheme.header?.test(name) ||
    (name.toLowerCase() === scheme.name.toLowerCase() && !/^(f|object)?id$/i.test(name));
  return !reading.columns.some(isPointedTo) && cells.every((cell) => /^\d{0,4}$/.test(cell ?? ""));
}

/** Whether a column is the states of a table's rows, though some counties have those names too. */
export function holdsParents(fit: Fit, fits: Fit[]): boolean {
  return (
    fit.scheme.role === "name" &&
    fits.some(
      (other) =>
        other.reading === fit.reading &&
        other.scheme.role === "parent" &&
        other !== fit &&
        coverage(other) > 0.9,
    )
  );
}

/** Whether a column is of towns, beside a key that is not. */
export function namesTowns(fit: Fit, key: Fit): boolean {
  const ofTowns = [nameOf(key), fit.scheme.name].some(isTownHeader);
  return isTownHeader(nameOf(fit)) && !ofTowns;
}

const nameOf = ({ reading }: Fit) => reading.columns.join(" + ");

function isOtherColumn({ reading }: Fit, key: Fit): boolean {
  return !reading.columns.some((name) => key.reading.columns.includes(name));
}

function differs(a: Fit, b: Fit): boolean {
  const { agreed, disputed } = compare(a, b);
  return disputed.length > agreed;
}

/** In FIPS 10-4, GM is Germany. In ISO 3166, it is the Gambia. */
function rivalScheme({ key, ranked }: Choice): Fit | undefined {
  const isPointedTo = ({ scheme }: Fit) =>
    scheme.header?.test(nameOf(key)) || scheme.name.toLowerCase() === nameOf(key).toLowerCase();
  return ranked.find((fit) => {
    if (fit.reading !== key.reading || compare(key, fit).disputed.length === 0) return false;
    if (key.scheme.isRare || fit.scheme.isRare) return key.scheme.isRare || isPointedTo(fit);
    return (
      fit.scheme.role === "code" &&
      !fit.scheme.isPartial &&
      hitCount(fit) >= hitCount(key) &&
      !isPointedTo(key)
    );
  });
}

/** A table of journeys has where from, and where to. */
function rivalColumn({ key, ranked, fits, asked }: Choice): Fit | undefined {
  if (asked.on.length > 0) return undefined;
  const rivals = ranked.filter(
    (fit) =>
      isOtherColumn(fit, key) &&
      hitCount(fit) >= hitCount(key) * MOST &&
      !isBareNumber(fit) &&
      !namesTowns(fit, key) &&
      !fit.scheme.isPartial &&
      !holdsParents(fit, fits),
  );
  const agreesSomehow = ({ reading }: Fit) =>
    rivals.some(
      (fit) => String(fit.reading.columns) === String(reading.columns) && !differs(key, fit),
    );
  return rivals.find((fit) => !agreesSomehow(fit));
}

async function askWhich({ key, sides }: Choice, rival: Fit, job: Job): Promise<Problem> {
  const [row = 0] = compare(key, rival).disputed;
  const isOneColumn = rival.reading === key.reading;
  const both = [key, rival];
  const meant = await labelsOf(
    sides.boundaries,
    both.map(({ hits }) => hits[row]?.[0] ?? -1),
    job,
  );
  const system = ({ scheme }: Fit) => scheme.title ?? scheme.name;
  const detail = isOneColumn
    ? `The codes in ${nameOf(key)} fit two systems: ${key.cells[row]} is ${meant[0]} in ${system(key)}, and ${meant[1]} in ${system(rival)}.`
    : `${nameOf(key)} and ${nameOf(rival)} name different places: on one row, ${key.cells[row]} is ${meant[0]}, while ${nameOf(rival)} says ${rival.cells[row]}.`;
  const options = both
    .filter(({ scheme }) => scheme.role !== "parent")
    .map((fit) => ({
      label: isOneColumn ? system(fit) : `By ${nameOf(fit)}`,
      arguments: { on: fit.reading.columns, boundary_on: [fit.scheme.name] },
    }));
  const text = `${detail} Which should the join go by?`;
  return asking("ambiguous_key", { text, options }, `${detail} Nothing was joined.`);
}

/** Row numbers, another level or another system: some would match, and each on the wrong boundary. */
function refuseOtherKind({ key, fits, asked, sides: { table, boundaries } }: Choice): void {
  const { builtIn } = boundaries;
  const cells = key.cells.filter((cell) => cell !== null);
  const distinct = new Set(cells).size;
  const refuse = (cause: string) => {
    const way = `on=${JSON.stringify(key.reading.columns)} boundary_on=${JSON.stringify([key.scheme.name])}`;
    throw new Problem(
      "no_match",
      `${cause} Nothing was joined. If it does hold the boundaries' ${key.scheme.name}, ${way} says so.`,
    );
  };
  const isRowNumber =
    isBareNumber(key) &&
    distinct === cells.length &&
    cells.every((cell) => Number(cell) <= table.rows);
  if (isRowNumber && (builtIn || asked.on.length === 0))
    refuse(`${nameOf(key)} seems only to number the rows of ${table.name}.`);
  if (builtIn?.parents && holdsParents(key, fits) && (distinct > 1 || asked.on.length === 0))
    refuse(
      `${nameOf(key)} holds states, which are in ${builtIn.parents}; a few counties only share their names.`,
    );
  if (builtIn && key.scheme.role === "code" && coverage(key) < 0.5)
    refuse(
      `Most values of ${nameOf(key)} are no ${key.scheme.name} of ${boundaries.name}, so it seems to hold other codes, of which a few look the same.`,
    );
}
