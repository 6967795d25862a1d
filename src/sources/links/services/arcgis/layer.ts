import { z } from "zod";
import { isRecord } from "../../../../base/json.ts";
import { Problem } from "../../../../base/problem.ts";
import { declaredCrs } from "../../../../formats/json/records.ts";
import { dayOf } from "../../about.ts";
import { filtersIn, noteOnPaging, type Parameters, parameterOf, without } from "../../address.ts";
import { byOffset } from "../../paging.ts";
import type { Filter, LinkJob, Opened, Page, Selection } from "../../service.ts";
import { isRefusal, optionalText } from "../../web.ts";
import { allOf, type Dialect, rewrite, toSql } from "../../where/condition.ts";
import { ask } from "./ask.ts";
import { columnsOf, fieldsSchema, inCodes, isReadAlike } from "./fields.ts";

/** What a server that states no limit gives. */
const OLDEST_PAGE_ROWS = 500;
const MAX_PAGE_ROWS = 2000;
const MIN_PAGE_ROWS = 50;

export const PAGING = ["resultOffset", "resultRecordCount"];
export const FILTERS = ["where", "objectIds", "geometry", "time", "text", "having", "havingClause"];
/** These would move or coarsen the shapes, or ask for something other than rows. */
const OVERRIDDEN =
  `callback orderByFields outSR quantizationParameters maxAllowableOffset geometryPrecision
  resultType returnTrueCurves returnM returnIdsOnly returnCountOnly returnExtentOnly`.split(/\s+/);

const SQL_92: Dialect = { name: (column) => column, date: (text) => `DATE '${text.slice(0, 10)}'` };

export const layerSchema = fieldsSchema.extend({
  name: z.string(),
  geometryType: optionalText,
  copyrightText: optionalText,
  objectIdField: optionalText,
  maxRecordCount: z.number().positive().catch(OLDEST_PAGE_ROWS),
  advancedQueryCapabilities: z
    .object({ supportsPagination: z.boolean() })
    .catch({ supportsPagination: false }),
  editingInfo: z
    .object({ lastEditDate: z.number().optional(), dataLastEditDate: z.number().optional() })
    .catch({}),
  dateFieldsTimeReference: z.object({ timeZone: z.string() }).catch({ timeZone: "UTC" }),
});

export const pageSchema = z.object({
  features: z.array(
    z.custom<{ attributes?: Record<string, unknown>; geometry?: unknown }>(isRecord),
  ),
  spatialReference: z.unknown().optional(),
  exceededTransferLimit: z.boolean().optional(),
});
const countSchema = z.object({ count: z.number().optional() });
const idsSchema = z.object({ objectIds: z.array(z.number()).nullable() });

/** `pasted` is the address of the layer's `query`, with whatever parameters the link had. */
export function openLayer(layer: z.output<typeof layerSchema>, pasted: URL, job: LinkJob): Opened {
  const query = without(pasted, [...PAGING, ...OVERRIDDEN]);
  const idField =
    layer.objectIdField || layer.fields.find(({ type }) => type.endsWith("OID"))?.name;
  const hasShapes = Boolean(layer.geometryType) && parameterOf(query, "returnGeometry") !== "false";
  const listed = parameterOf(query, "outFields")
    ?.split(",")
    .map((name) => name.trim()) ?? ["*"];
  const isListed = (name: string) =>
    listed.some((one) => ["*", name.toLowerCase()].includes(one.toLowerCase()));
  const outFields = (idField && !isListed(idField) ? [...listed, idField] : listed).join();
  const { fields, read } = columnsOf({
    ...layer,
    fields: layer.fields.filter(({ name }) => isListed(name) || name === idField),
  });
  let size = Math.min(layer.maxRecordCount, MAX_PAGE_ROWS);

  /** A page of heavy shapes makes a server give up, and a smaller one does not. */
  async function page(
    parametersFor: (rows: number) => Parameters,
  ): Promise<Page & { hasMore?: boolean }> {
    try {
      const parameters = {
        outFields,
        outSR: 4326,
        returnGeometry: hasShapes,
        ...parametersFor(size),
      };
      const reply = await ask(job, query, pageSchema, parameters);
      const rows = reply.features.map(({ attributes = {}, geometry }) => ({
        key: attributes[idField ?? ""]?.toString(),
        properties: read(attributes),
        shape: hasShapes ? shapeOf(geometry) : undefined,
      }));
      return { rows, crs: declaredCrs(reply), hasMore: reply.exceededTransferLimit };
    } catch (error) {
      const mayPass = isRefusal(error) || (error instanceof Problem && error.kind === "too_large");
      if (!mayPass || size <= MIN_PAGE_ROWS) throw error;
      size = Math.max(MIN_PAGE_ROWS, Math.floor(size / 4));
      return page(parametersFor);
    }
  }

  async function* byIds(ids: number[]): AsyncGenerator<Page> {
    const waiting = new Set(ids.sort((a, b) => a - b).map(String));
    while (waiting.size > 0) {
      const next = await page((rows) => ({
        where: undefined,
        objectIds: firstOf(waiting, rows).join(),
      }));
      // A reply may stop short of the ids that it was asked for, and then they are asked for again.
      const rows = next.rows.filter(({ key = "" }) => waiting.delete(key));
      if (rows.length === 0) return;
      yield { ...next, rows };
    }
  }

  async function select({ box, where }: Filter): Promise<Selection> {
    const coded = rewrite(where, (test) => inCodes(test, fields));
    const sent = rewrite(coded, (test) => (isReadAlike(test, layer) ? test : undefined));
    const own = parameterOf(query, "where")?.replace(/^\s*1\s*=\s*1\s*$/, "");
    const filter = {
      where: allOf(own, sent && toSql(sent, SQL_92)) ?? "1=1",
      ...(box &&
        hasShapes &&
        !parameterOf(query, "geometry") && {
          geometry: box.join(),
          geometryType: "esriGeometryEnvelope",
          inSR: 4326,
          spatialRel: "esriSpatialRelIntersects",
        }),
    };
    const listIds = async () =>
      (await ask(job, query, idsSchema, { ...filter, returnIdsOnly: true })).objectIds ?? [];
    const { count: total } = await ask(job, query, countSchema, {
      ...filter,
      returnCountOnly: true,
    });
    if (total === undefined) {
      const ids = await listIds();
      return { total: ids.length, pages: byIds(ids) };
    }

    async function* pages(expected: number): AsyncGenerator<Page> {
      const seen = new Set<string | undefined>();
      if (layer.advancedQueryCapabilities.supportsPagination && idField) {
        const pageAt = async (resultOffset: number) => {
          const next = await page((resultRecordCount) => ({
            ...filter,
            orderByFields: idField,
            resultOffset,
            resultRecordCount,
          }));
          for (const { key } of next.rows) seen.add(key);
          return { ...next, isLast: !next.hasMore && seen.size >= expected };
        };
        yield* byOffset({ pageAt, onRepeat() {} });
      }
      if (seen.size >= expected) return;
      if (idField) yield* byIds((await listIds()).filter((id) => !seen.has(String(id))));
      else yield await page(() => filter);
    }
    return { total, pages: pages(total) };
  }

  const { timeZone } = layer.dateFieldsTimeReference;
  const isZoned =
    !/^(UTC|Etc\/UTC|Unknown)$/i.test(timeZone) && fields.some(({ type }) => type === "date");
  const { dataLastEditDate, lastEditDate } = layer.editingInfo;
  return {
    about: {
      title: layer.name,
      publisher: layer.copyrightText,
      updated: dayOf(dataLastEditDate ?? lastEditDate),
    },
    notes: noteOnPaging(pasted, PAGING),
    filters: filtersIn(pasted, FILTERS),
    doubts: isZoned
      ? [
          `Its times are in UTC. The publisher keeps them in ${timeZone}, where the hour and the day may differ.`,
        ]
      : [],
    feed: { fields, hasShapes, select },
  };
}

/** ArcGIS writes a missing shape in several ways. */
function shapeOf(geometry: unknown): object | null {
  if (!isRecord(geometry)) return null;
  const parts = geometry.rings ?? geometry.paths ?? geometry.points;
  const isEmpty = Array.isArray(parts)
    ? parts.length === 0
    : geometry.x === null || geometry.x === "NaN";
  return isEmpty ? null : geometry;
}

function firstOf(items: Iterable<string>, amount: number): string[] {
  const first: string[] = [];
  for (const item of items) if (first.push(item) === amount) break;
  return first;
}
