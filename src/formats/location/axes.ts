import { isRecord, parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { literal } from "../../duckdb/sql.ts";
import type { Reading } from "../../wire/reading.ts";
import { columnNamed, wordsOf } from "../columns/names.ts";
import { type Findings, quoted, shareOf, someNames } from "../reading/table.ts";
import { angleIn, letterOf, points } from "./angles.ts";
import { axisFrom } from "./axis.ts";
import { coordinatePairs, lengthPairs, orderIn } from "./pairs.ts";
import { asText, type Sampled } from "./sample.ts";

/** SQL for each row's two coordinates, as numbers, and where they came from. */
export interface Axes {
  x: string;
  y: string;
  /** The columns of x and of y, which may be one and the same. */
  names: [x: string, y: string];
  /** The file marks some as west or south, so their signs are not in doubt. */
  signed?: boolean;
  /** What the file leaves open, and how it is read if nothing else settles it. */
  open?: "letter O" | "order";
}

const isPrecise = (cell: string) => /[.,]\d{3}|[°º]/.test(cell);

/** Two columns, by the user's choice or by their names. */
export function inTwoColumns(
  columns: Sampled[],
  given: Reading,
  found: Findings,
): Axes | undefined {
  const names = columns.map(({ name }) => name);
  const areDegrees = (name: string, limit: number) => {
    const { cells } = columnNamed(name, columns);
    const isWithin = (cell: string) => !(Math.abs(Number.parseFloat(cell)) > limit);
    return (
      /geo/i.test(name) ||
      (shareOf(cells, (cell) => isPrecise(cell) && isWithin(cell)) >= 0.6 &&
        cells.some((cell) => /[.,]\d{4}|[°º]/.test(cell)))
    );
  };
  const [guess, ...others] = [
    ...coordinatePairs(names),
    ...lengthPairs(names).filter(
      (pair) => areDegrees(pair.longitude, 180) && areDegrees(pair.latitude, 90),
    ),
  ];
  const { longitude = guess?.longitude, latitude = guess?.latitude } = given;
  const wasGiven = given.longitude || given.latitude;
  if (!longitude || !latitude) {
    if (wasGiven) throw new Problem("invalid_request", "Set both longitude and latitude.");
    return undefined;
  }
  let [across, up] = [columnNamed(longitude, columns), columnNamed(latitude, columns)];
  const lettered = ({ cells }: Sampled) =>
    shareOf(cells, (cell) => points(letterOf(cell), "north") || points(letterOf(cell), "south"));
  if (!wasGiven && lettered(across) > 0.5 && lettered(up) === 0) [across, up] = [up, across];

  const [x, y] = [
    axisFrom("x", across, up, columns, found),
    axisFrom("y", up, across, columns, found),
  ];
  const rivals = others.flatMap(({ longitude, latitude }) => [longitude, latitude]);
  const unused = rivals.filter((name) => !x.parts.includes(name) && !y.parts.includes(name));
  if (unused.length && !wasGiven)
    found.notes.push(`Other columns that look like coordinates: ${someNames(unused)}.`);
  Object.assign(found.reading, { longitude: across.name, latitude: up.name });
  return {
    x: x.sql,
    y: y.sql,
    names: [across.name, up.name],
    signed: x.signed || y.signed,
    open: x.hasOpenO ? "letter O" : undefined,
  };
}

/** An object in a cell with the two among its keys, as Socrata's `location` or Overpass's `center`. */
export function inObjects(column: Sampled): Axes | undefined {
  const paths = (item: unknown, path: string[]): [string[], string[]] | undefined => {
    if (!isRecord(item) || path.length > 2) return undefined;
    const [pair] = coordinatePairs(Object.keys(item), true);
    if (pair)
      return [
        [...path, pair.longitude],
        [...path, pair.latitude],
      ];
    return Object.entries(item)
      .map(([key, inner]) => paths(inner, [...path, key]))
      .find(Boolean);
  };
  const objects = column.cells.filter((cell) => cell.startsWith("{")).slice(0, 20);
  const found = objects.map((cell) => paths(parseJson(cell), [])).find(Boolean);
  if (!found || /^(bounds|bbox|viewport)$/i.test(column.name)) return undefined;
  const [x = "", y = ""] = found.map((path) => {
    const pointer = path
      .map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`)
      .join("");
    return angleIn(`json_extract_string(TRY_CAST(${asText(column)} AS JSON), ${literal(pointer)})`);
  });
  return { x, y, names: [column.name, column.name] };
}

const DECIMAL = String.raw`([-+−]?\d{1,3}\.\d+)°?`;
const WITH_COMMA = String.raw`([-+−]?\d{1,3},\d+)°?`;
const MORE = String.raw`(?:[ ,]+-?[\d.]+){0,2}`;
const PAIRS = [
  // Alone or after an address, in brackets or not, perhaps with a height and an accuracy.
  String.raw`(?:^|geo:|[(\[])\s*${DECIMAL}\s*[,;/ ]\s*${DECIMAL}${MORE}\s*[)\]]?$`,
  String.raw`^\(?${WITH_COMMA}\s*[,;/]?[; ]\s*${WITH_COMMA}\)?$`,
  String.raw`^\(?(\d[^NSEW]*[NS])[,;/ ]*(\d[^NSEW]*[EWO])\)?$`,
  String.raw`^\(?([NS] ?\d[^NSEW]*?)[,;/ ]*([EWO] ?\d[^NSEW)]*)\)?$`,
];
const PLACE =
  /^(loca\p{L}*|coord\p{L}*|koord\p{L}*|geo\p{L}*|gps|pos\p{L}*|point|lat\p{L}*|lon\p{L}*|standort|ubicación)$/u;

/** Both in one cell. Latitude comes first, unless the name or the values say otherwise. */
export function inOneCell(column: Sampled, given: Reading, found: Findings): Axes | undefined {
  const { name, cells } = column;
  const pattern = PAIRS.find(
    (source) => shareOf(cells, (cell) => new RegExp(source).test(cell)) >= 0.6,
  );
  if (!pattern) return undefined;
  const pairs = cells
    .flatMap((cell) => new RegExp(pattern).exec(cell)?.slice(1, 3).join("\n") ?? [])
    .map((pair) => pair.split("\n"));
  const isLettered = PAIRS.indexOf(pattern) > 1;
  const isNamed = given.geometry || wordsOf(name).some((word) => PLACE.test(word));
  const isFine = shareOf(pairs, (pair) => pair.every((part) => /[.,]\d{4}/.test(part))) >= 0.6;
  const isInterval = pairs.every(
    ([low, high]) => Math.abs(Number(low)) < 2 && Math.abs(Number(high)) < 2,
  );
  if (!isLettered && !isNamed && (!isFine || isInterval || /\b(ci|interval|range)\b/i.test(name)))
    return undefined;

  const isWide = (place: number) =>
    pairs.some((pair) => Math.abs(Number.parseFloat(pair[place] ?? "")) > 90);
  const byValues = isLettered || isWide(1) ? "lat-lon" : isWide(0) ? "lon-lat" : undefined;
  const shown = given.axisOrder ?? byValues ?? orderIn(name);
  // GeoJSON's lists have longitude first, and Leaflet's have it last.
  const isList = cells.some((cell) => cell.startsWith("["));
  const axisOrder = shown ?? "lat-lon";
  if (!shown && !isList)
    found.doubts.push(`Took the first number in ${quoted(name)} for the latitude.`);
  Object.assign(found.reading, { geometry: name, axisOrder });
  const [first = "", second = ""] = [1, 2].map((group) =>
    angleIn(`replace(regexp_extract(${asText(column)}, ${literal(pattern)}, ${group}), 'O', 'W')`),
  );
  const [x, y] = axisOrder === "lat-lon" ? [second, first] : [first, second];
  return {
    x,
    y,
    names: [name, name],
    signed: isLettered,
    open: !shown && isList ? "order" : undefined,
  };
}
