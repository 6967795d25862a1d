import { ckmeans } from "simple-statistics";
import type { StyleRequest } from "../../../wire/style.ts";
import { diverges } from "./palettes.ts";
import { aggregate, type Reader, rangeOf, type Variable } from "./variables.ts";

const DEFAULT_CLASSES = 5;
/** Natural breaks are exact up to this many values, and found on this many quantiles past it. */
const NATURAL_SAMPLE = 5000;

type Method = "quantile" | "equal" | "natural";

/** A run of values to class. `where` picks them out. */
interface Span {
  min: number;
  max: number;
  known: number;
  classes: number;
  where: string;
}

/** The lowest value, each break, and the highest value. */
export async function classEdges(
  scale: Variable[],
  request: StyleRequest,
  reader: Reader,
): Promise<{ method: Method | "given"; edges: number[] }> {
  const { min, max, known, negative } = await rangeOf(scale, reader);
  if (request.breaks?.length) {
    return { method: "given", edges: givenEdges(request.breaks, min, max) };
  }
  const classes = request.classes ?? DEFAULT_CLASSES;
  const whole = { min, max, known, classes, where: "v IS NOT NULL" };
  const turns = diverges(request.palette) && min < 0 && max > 0;

  async function by(method: Method) {
    const share = method === "equal" ? min / (min - max) : negative / known;
    const spans = turns ? eitherSideOfZero(whole, share) : [whole];
    const found =
      method === "equal"
        ? [equalBreaks(spans)]
        : await Promise.all(spans.map((span) => breaksIn(span, method, scale, reader)));
    const settled = await settle([...(turns ? [0] : []), ...found.flat()], whole, scale, reader);
    // Steps stay equal across a gap. Otherwise a second break in one gap makes an empty class.
    const kept = settled.filter(
      ({ gap }, at) => method === "equal" || settled.findIndex((one) => one.gap === gap) === at,
    );
    const breaks = [...new Set(kept.map(({ limit }) => limit))].sort((a, b) => a - b);
    return { method, edges: [min, ...breaks, max] };
  }

  if (request.method === "equal" || request.method === "natural") return by(request.method);
  const quantiles = await by("quantile");
  // Ties merge quantiles. Unless they were asked for, natural breaks show such data better.
  return request.method || quantiles.edges.length > classes ? quantiles : by("natural");
}

/** No class may hold both gains and losses. `share` of the classes go to the losses. */
function eitherSideOfZero(whole: Span, share: number): Span[] {
  const below = Math.min(Math.max(Math.round(whole.classes * share), 1), whole.classes - 1);
  return [
    { ...whole, max: 0, classes: below, where: "v < 0" },
    { ...whole, min: 0, classes: whole.classes - below, where: "v >= 0" },
  ];
}

const sharesOf = (parts: number) => Array.from({ length: parts - 1 }, (_, at) => (at + 1) / parts);

/** One step for all spans, counted from where the last begins. */
function equalBreaks(spans: Span[]): number[] {
  const step = Math.max(...spans.map(({ min, max, classes }) => (max - min) / classes));
  const origin = spans.at(-1)?.min ?? 0;
  return spans.flatMap(({ min, classes }) =>
    sharesOf(classes).map((_, at) => origin + (min < origin ? -step : step) * (at + 1)),
  );
}

async function breaksIn(span: Span, method: Method, scale: Variable[], reader: Reader) {
  const { classes, known, where } = span;
  if (classes < 2) return [];
  const listOf = async (list: string) =>
    (await aggregate<{ list: number[] }>(`${list} AS list`, scale, reader)).list;
  if (method === "quantile") {
    return listOf(`quantile_cont(v, [${sharesOf(classes)}]::DOUBLE[]) FILTER (${where})`);
  }
  const all = `list(v) FILTER (${where})`;
  // Thousands of quantiles take DuckDB half a minute where many values are equal. A sort does not.
  const ranks = [1, ...sharesOf(NATURAL_SAMPLE).map((share) => Math.ceil(share * known)), known];
  const sample = await listOf(
    known <= NATURAL_SAMPLE ? all : `list_select(list_sort(${all}), [${ranks}])`,
  );
  const clusters = ckmeans(sample, Math.min(classes, new Set(sample).size));
  return clusters.slice(1).map(([first = span.min]) => first);
}

/**
 * Rounds each break as far as it can go without passing a row's value, so that a legend can print
 * it in full. `gap` names the space between two values in which it lies.
 */
async function settle(found: number[], { min, max }: Span, scale: Variable[], reader: Reader) {
  // Interpolation leaves noise in the last digits, which would put a value below its own break.
  const breaks = found
    .map((at) => (Number.isInteger(at) ? at : at - Math.abs(at) * 1e-14))
    .filter((at) => at > min && at <= max);
  const neighbours = breaks.map(
    (at) => `[max(v) FILTER (v < '${at}'::DOUBLE), min(v) FILTER (v >= '${at}'::DOUBLE)]`,
  );
  const { gaps } = await aggregate<{ gaps: number[][] }>(
    `[${neighbours}] AS gaps, count(*)`,
    scale,
    reader,
  );
  return breaks.map((at, index) => {
    const [below = min, above = max] = gaps[index] ?? [];
    const size = Math.min(Math.abs(at) || 1, max - min);
    for (let places = Math.max(0, 2 - Math.floor(Math.log10(size))); places <= 20; places++) {
      const limit = [Math.round, Math.floor, Math.ceil]
        .map((round) => Number((round(at * 10 ** places) / 10 ** places).toFixed(places)))
        .find((near) => near > below && near <= above);
      if (limit !== undefined) return { limit, gap: above };
    }
    return { limit: at, gap: above };
  });
}

/** Empty classes at either end stay, so that the same breaks always give the same colours. */
function givenEdges(given: number[], min: number, max: number): number[] {
  const breaks = [...new Set(given)].sort((a, b) => a - b);
  if (breaks[0] === 0 && min >= 0 && breaks.length > 1) breaks.shift();
  return [Math.min(min, ...breaks), ...breaks, Math.max(max, ...breaks)];
}
