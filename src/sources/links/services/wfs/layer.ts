import { count } from "../../../../base/text.ts";
import type { Bbox } from "../../../../wire/values.ts";
import { type Parameters, parameterOf } from "../../address.ts";
import { byOffset, digestOf } from "../../paging.ts";
import { ignoredFilter, incomplete } from "../../problems.ts";
import type { Filter, LinkJob, Opened, Page, Selection } from "../../service.ts";
import { unlessRefused } from "../../web.ts";
import { bindKnown } from "../../where/bind.ts";
import { rewrite } from "../../where/condition.ts";
import { proven } from "../../where/proven.ts";
import { approach } from "./approach.ts";
import { boxAround, cornersOf } from "./axes.ts";
import type { Schema } from "./capabilities.ts";
import { countFeatures, type Layer } from "./features.ts";
import { type Asked, agreedOn, filterParameters, hasOwnFilter, latitudeFirst } from "./filter.ts";

const PAGE_ROWS = 5000;
/** From a server that does not page. */
const MAX_SINGLE_REPLY_ROWS = 100_000;
const PROBE_DEGREES = 0.01;

/** Servers differ in what they take, so each thing is tried on a row or two before it is relied on. */
export async function openLayer(
  layer: Layer,
  schema: Schema | undefined,
  maxRows: number | undefined,
  job: LinkJob,
): Promise<Opened> {
  const { url, version, fields } = layer;
  const { get, scope, sample, doubts } = await approach(layer, job);
  const probe = (parameters: Parameters) => unlessRefused(get(1, parameters));
  const finds = async (asked: Asked) =>
    Boolean((await probe(filterParameters(asked, version)))?.rows.length);

  // Only GeoServer knows this parameter, and others pass over it.
  if (parameterOf(url, "cql_filter") && (await probe({ cql_filter: "EXCLUDE" }))?.rows.length)
    throw ignoredFilter(url, "cql_filter");

  /** What it takes to page, if the server can. */
  async function paging(): Promise<Parameters | undefined> {
    const sorted = fields.length ? [{ sortBy: fields.map(({ name }) => name).join() }] : [];
    // Sorting is slow, and rows that have ids show by themselves whether their order held.
    for (const order of sample.rows[0]?.key ? [{}, ...sorted] : [...sorted, {}]) {
      const second = await probe({ ...scope, ...order, startIndex: 1 });
      const first = second && (await probe({ ...scope, ...order, startIndex: 0 }));
      if (first && second)
        return digestOf(first.rows) === digestOf(second.rows) ? undefined : order;
    }
    return undefined;
  }

  /** The order of axes in which a box round a known row finds it. The other finds nothing, or other rows. */
  async function boxOrder(geometry: string | undefined) {
    const [corner] = await cornersOf(sample, job);
    if (!corner) return undefined;
    for (const order of [latitudeFirst, (box: Bbox) => box])
      if (await finds({ box: order(boxAround(corner, PROBE_DEGREES)), geometry })) return order;
    return undefined;
  }

  async function select({ box, where: wanted }: Filter): Promise<Selection> {
    const canFilter = !hasOwnFilter(url) && version !== "1.0.0";
    const agreed = canFilter ? rewrite(bindKnown(wanted, fields), agreedOn) : undefined;
    const where = await proven(agreed, sample.rows, (test) => finds({ where: agreedOn(test) }));
    const geometry = where && schema?.geometry;
    const order = box && canFilter ? await boxOrder(geometry) : undefined;
    const filter =
      order || where
        ? filterParameters({ box: box && order?.(box), where, geometry }, version)
        : scope;
    const hits = await unlessRefused(countFeatures(job.web, layer, filter));
    // MapServer's count stops where its replies do.
    const total = hits === maxRows ? undefined : hits;
    const paged = await paging();
    const size = paged
      ? Math.min(maxRows ?? PAGE_ROWS, PAGE_ROWS)
      : (maxRows ?? MAX_SINGLE_REPLY_ROWS);
    const pageAt = (startIndex: number) =>
      get(size, { ...filter, ...(paged && { ...paged, startIndex }) });
    // A count that was refused may mean that the filter was.
    if (hits === undefined && where) await get(1, filter);

    function checkWhole(rows: number): void {
      const mayBeCut = maxRows ? rows >= maxRows : total === undefined || rows % 100 === 0;
      if (mayBeCut || rows < (total ?? 0))
        throw incomplete(
          `The service sent ${count(rows, "row")}, may hold more, and gives no further page. Take it in parts, with area or where.`,
        );
    }
    async function* single(): AsyncGenerator<Page> {
      const page = await pageAt(0);
      if (page.rows.length > 0) checkWhole(page.rows.length);
      yield page;
    }
    return { total, pages: paged ? byOffset({ pageAt, onRepeat: checkWhole }) : single() };
  }

  return {
    doubts,
    // A layer's id is a column too, though no schema lists it.
    feed: {
      fields: schema && [
        ...(fields.some(({ name }) => name === "id") ? [] : [{ name: "id" }]),
        ...fields,
      ],
      hasShapes: true,
      select,
    },
  };
}
