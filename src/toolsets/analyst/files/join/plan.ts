import { Problem } from "../../../../base/problem.ts";
import type { Job } from "../../../../duckdb/parquet.ts";
import { literal } from "../../../../duckdb/sql.ts";
import { findColumn, ROW } from "../../../../duckdb/stored-table.ts";
import {
  compare,
  coverage,
  type Fit,
  fitsOf,
  hitCount,
  type KeyRequest,
  type Sides,
  sample,
  score,
} from "./fits.ts";
import { isAreaHeader, keyColumns } from "./headers.ts";
import { checkKey, holdsParents, isBareNumber, namesTowns } from "./key-checks.ts";
import { type Reading, readingsOf } from "./readings.ts";
import { cellText, type Scheme } from "./schemes.ts";

export interface Comparison {
  reading: Reading;
  scheme: Scheme;
}

/** Another column that says which boundary a row is, or what it lies in. */
export interface Witness extends Comparison {
  /** It was asked for, so a text that the boundaries lack rules a row out too. */
  isStrict?: boolean;
}

export interface Plan {
  key: Comparison;
  /** What the rows lie in, and then the name beside a code. */
  witnesses: Witness[];
  doubts: string[];
}

/** Of names that say nothing of their state, this many must be found in no other. */
const MIN_ANCHORS = 2;

/** Decides, from a sample of its rows, how a table refers to the boundaries. */
export async function planJoin(sides: Sides, request: KeyRequest, job: Job): Promise<Plan> {
  const { table, boundaries } = sides;
  const on = request.on.map((name) => findColumn(table, name).name);
  const schemeNames = boundaries.schemes.map(({ name }) => name.toLowerCase());
  const names = [...new Set([...on, ...keyColumns(table, schemeNames).map(({ name }) => name)])];
  const cells = await sample(table, names.map(cellText), job);
  const columns = names.map((name, at) => ({ name, cells: cells[at] ?? [] }));
  const readings = readingsOf(columns, on, boundaries);
  const fits = names.length > 0 ? await fitsOf(sides, readings, job) : [];

  const asked = { on, boundaryOn: request.boundaryOn };
  const ranked = rank(fits, asked);
  const [key] = ranked;
  if (!key) return withoutHits(sides, fits, asked, names);
  const doubts = await checkKey({ key, ranked, fits, asked, sides }, job);

  const witnesses: Witness[] = [];
  const other = on.length === 2 && on.find((name) => !key.reading.columns.includes(name));
  const parent = other
    ? qualifierIn(other, key, fits, request.boundaryOn[1], sides)
    : bestWitness(key, fits, "parent");
  if (parent) witnesses.push({ ...parent, isStrict: Boolean(other) });
  else {
    const sole = await soleParent(key, sides, job);
    if (sole) {
      witnesses.push({ reading: { columns: [], sql: literal(sole.name) }, scheme: sole.scheme });
      doubts.push(
        `The table does not say which ${sole.scheme.name} it is of. Only ${sole.name} has all its names, so those that others share were taken as ${sole.name}'s.`,
      );
    }
  }
  const name = key.scheme.role === "code" && bestWitness(key, fits, "name");
  if (name && name.reading !== parent?.reading) witnesses.push(name);
  return { key, witnesses, doubts };
}

/** The fits that could be the key, best first. */
function rank(fits: Fit[], { on, boundaryOn: [scheme] }: KeyRequest): Fit[] {
  const allowed = fits.filter((fit) => {
    const { columns } = fit.reading;
    if (scheme ? fit.scheme.name !== scheme : !["name", "code"].includes(fit.scheme.role))
      return false;
    if (
      fit.scheme.isPartial &&
      !scheme &&
      (columns.length > 1 || !fit.scheme.header?.test(columns[0] ?? ""))
    )
      return false;
    if (on.length === 0) return true;
    return columns.length === on.length
      ? columns.every((name) => on.includes(name))
      : on.length === 2 && columns.length === 1 && on.includes(columns[0] ?? "");
  });
  const most = Math.max(...allowed.map(hitCount));
  // These fit by accident too easily: a state is also a county's name, and 1, 2, 4 are states' codes.
  const standing = (fit: Fit) =>
    holdsParents(fit, fits) ? 0 : isBareNumber(fit) || hitCount(fit) < most / 2 ? 1 : 2;
  return allowed
    .map((fit) => ({
      fit,
      standing: standing(fit),
      score: score(fit, bestWitness(fit, fits, "parent")),
      isNamed: Number(Boolean(bestWitness(fit, fits, "name"))),
    }))
    .sort((a, b) => b.standing - a.standing || b.score - a.score || b.isNamed - a.isNamed)
    .map(({ fit }) => fit);
}

/** The column in that role that bears the key out on the most rows, and on more than it disputes. */
function bestWitness(key: Fit, fits: Fit[], role: Scheme["role"]): Fit | undefined {
  const [best] = fits
    .filter(({ reading, scheme }) => scheme.role === role && reading.columns.length === 1)
    .filter((fit) => !key.reading.columns.includes(fit.reading.columns[0] ?? ""))
    .filter((fit) => !namesTowns(fit, key))
    // Counts that happen to be some states' codes say nothing.
    .filter((fit) => !isBareNumber(fit) || isAreaHeader(fit.reading.columns[0] ?? ""))
    .map((fit) => ({ fit, ...compare(key, fit) }))
    .filter(
      ({ fit, agreed, disputed }) =>
        agreed > 0 && agreed >= disputed.length && coverage(fit) >= 0.5,
    )
    .sort((a, b) => b.agreed - a.agreed);
  return best?.fit;
}

function qualifierIn(
  column: string,
  key: Fit,
  fits: Fit[],
  scheme: string | undefined,
  { boundaries }: Sides,
): Fit {
  const [best] = fits
    .filter(({ reading }) => String(reading.columns) === column)
    .filter((fit) => (scheme ? fit.scheme.name === scheme : fit.scheme !== key.scheme))
    .sort((a, b) => compare(key, b).agreed - compare(key, a).agreed || hitCount(b) - hitCount(a));
  if (best) return best;
  throw new Problem(
    "no_match",
    `No value of ${column} is in ${boundaries.name}, so it cannot tell namesakes apart. It can be left out of on.`,
  );
}

/** The one state that has every name of a table that does not say. */
async function soleParent(key: Fit, { boundaries }: Sides, { engine, signal }: Job) {
  const scheme = boundaries.schemes.find(({ role }) => role === "parent");
  const names = [
    ...new Map(key.hits.flatMap((hits) => (hits ? [[String(hits), hits]] : []))).values(),
  ];
  const anchors = names.filter((hits) => hits.length === 1).length;
  if (!scheme || key.scheme.role !== "name" || anchors < MIN_ANCHORS || anchors === names.length)
    return undefined;
  const rows = await engine.rows<{ name: string; members: number[] }>(
    `SELECT (${scheme.texts})[1] AS name, list(${ROW}) AS members FROM ${boundaries.listing}
     WHERE ${ROW} IN (${names.flat().join(", ")}) GROUP BY 1`,
    { signal },
  );
  const sole = rows.find(({ members }) =>
    names.every((hits) => hits.some((hit) => members.includes(hit))),
  );
  return sole?.name ? { name: sole.name, scheme } : undefined;
}

/** Nothing in the sample matches, but other rows may, and near matches may still help. */
function withoutHits(
  { table, boundaries }: Sides,
  fits: Fit[],
  { on, boundaryOn }: KeyRequest,
  tried: string[],
): Plan {
  const [column] = on;
  const parents = fits.find(
    (fit) =>
      fit.scheme.role === "parent" &&
      coverage(fit) > 0.9 &&
      (!column || String(fit.reading.columns) === column),
  );
  const shared = fits.find(
    ({ reading }) => !boundaries.builtIn && !boundaryOn[0] && String(reading.columns) === column,
  );
  const scheme =
    shared?.scheme ??
    boundaries.schemes.find(({ name, role }) =>
      boundaryOn[0] ? name === boundaryOn[0] : role === "name",
    );
  const level = parents && boundaries.builtIn?.parents;
  if (column && scheme && !level)
    return {
      key: { reading: { columns: [column], sql: cellText(column) }, scheme },
      witnesses: [],
      doubts: [],
    };
  const theirs = boundaries.schemes.map(({ name }) => name).join(", ");
  throw new Problem(
    "no_match",
    level
      ? `${parents.reading.columns} holds states, which are in ${level} and not in ${boundaries.name}.`
      : `No value of ${table.name} (${tried.join(", ") || "no text columns"}) is in ${boundaries.name} (${theirs || "no text columns"}). on and boundary_on name the columns to compare.`,
  );
}
