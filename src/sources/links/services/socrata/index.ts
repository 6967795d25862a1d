import { unescape as unescapePath } from "node:querystring";
import { z } from "zod";
import { isRecord } from "../../../../base/json.ts";
import { Problem } from "../../../../base/problem.ts";
import { dayOf } from "../../about.ts";
import {
  beside,
  filtersIn,
  noteOnPaging,
  type Parameters,
  parameterOf,
  without,
  withParameters,
} from "../../address.ts";
import { byOffset } from "../../paging.ts";
import { incomplete } from "../../problems.ts";
import type { Feed, Filter, LinkJob, Page, Service } from "../../service.ts";
import { expecting, ifFitting, optionalText } from "../../web.ts";
import { bindKnown } from "../../where/bind.ts";
import { allOf, type Dialect, toSql } from "../../where/condition.ts";
import { columnsOf, columnsSchema } from "./columns.ts";

const ID = String.raw`(?<id>[a-z\d]{4}-[a-z\d]{4})`;
const API = new RegExp(
  String.raw`^/(?:resource|api/id|api/(?:v3/)?views)/${ID}(?:/(?<part>rows|query|export))?(?:\.\w+)?$`,
);
const PAGE = new RegExp(
  `^/(?:d|w|[^/]+/[^/]+)/${ID}(?:/(?:about_data|about|data|data_preview|explore(?:/query/(?<query>[^/]+))?.*))?/?$`,
);
const LIMITED = /^(.*\s)limit\s+(\d+)(?:\s+offset\s+(\d+))?\s*$/is;
const TOKEN = ["$$app_token"];
const PAGING = ["$limit", "$offset", "pageNumber", "pageSize"];
const FORMATTING = ["accessType", "bom", "format", "delimiter", "query"];
const PAGE_ROWS = 10_000;
const MAX_SUMMARY_ROWS = 50_000;

const SOQL: Dialect = { name: (column) => column, date: (text) => `'${text.replace(" ", "T")}'` };

const viewSchema = z.object({
  id: z.string(),
  name: z.string(),
  viewType: optionalText,
  attribution: optionalText,
  license: z.object({ name: optionalText }).catch({}),
  rowsUpdatedAt: z.number().optional(),
  modifyingViewUid: optionalText,
  childViews: z.array(z.string()).catch([]),
  columns: columnsSchema.catch([]),
});
const recordsSchema = z.array(z.custom<Record<string, unknown>>(isRecord));
const countSchema = z
  .tuple([z.record(z.string().startsWith("count"), z.coerce.number())])
  .transform(([row]) => Object.values(row)[0]);

type View = z.output<typeof viewSchema>;

/** A data set's page, or any of its addresses in the SODA API. */
export const socrata: Service = {
  recognises: ({ pathname }) => API.test(pathname) || PAGE.test(pathname),
  async open(url, job) {
    const isApi = API.test(url.pathname);
    const { id, part, query: inPath } = (isApi ? API : PAGE).exec(url.pathname)?.groups ?? {};
    const described = beside(url, `/api/views/${id}.json`, TOKEN);
    const reply = await job.web(described);
    const view = ifFitting(viewSchema, reply);
    // The newest API takes no query without a login, so all go to the one before it.
    const resource = isApi ? without(url, [...PAGING, ...FORMATTING]) : beside(url, "", TOKEN);
    resource.pathname = `/resource/${id}.json`;
    if (!view) {
      const isSocrata = reply.headers.has("x-socrata-requestid");
      // It says why: the data set is private, or gone.
      if (isSocrata && reply.status !== 200) expecting(viewSchema, reply);
      if (!isApi || part) return undefined;
      const counted = await job.web(withParameters(resource, { $select: "count(*)" }));
      if (!isSocrata && ifFitting(countSchema, counted) === undefined) return undefined;
    }

    const about = view && {
      title: view.name,
      publisher: view.attribution,
      licence: view.license.name,
      updated: dayOf((view.rowsUpdatedAt ?? 0) * 1000),
    };
    const isFiltered = job.filter.box || job.filter.where || parameterOf(url, "$where");
    if (part === "rows" && !isFiltered)
      return { about, file: url, filters: filtersIn(url, ["query"]) };
    if (view?.viewType === "blobby") return { about, file: beside(url, `/download/${id}`, TOKEN) };
    if (view && view.columns.length === 0) {
      // A map or a chart is drawn from another data set.
      const behind = view.childViews[0] ?? view.modifyingViewUid;
      if (behind) return { about, link: beside(url, `/d/${behind}`, TOKEN) };
      throw new Problem(
        "load_failed",
        "That page has no rows of its own. Use the link to the data set behind it.",
      );
    }

    const query = inPath ? unescapePath(inPath) : parameterOf(url, "$query", "query");
    const isSummary =
      query ||
      parameterOf(resource, "$group") ||
      /\(|\bdistinct\b/i.test(parameterOf(resource, "$select") ?? "");
    const hasChanged = async () =>
      view !== undefined &&
      expecting(viewSchema, await job.web(described)).rowsUpdatedAt !== view.rowsUpdatedAt;
    const feed = isSummary
      ? summaryOf(resource, query, job)
      : rowsOf(resource, view, hasChanged, job);
    const columns = view?.columns.map(({ fieldName }) => fieldName) ?? [];
    const names = ["$query", "$where", "$q", "$having", ...columns];
    const filters = filtersIn(withParameters(resource, { $query: query }), names);
    return { about, notes: noteOnPaging(url, PAGING), filters, feed };
  },
};

function rowsOf(
  resource: URL,
  view: View | undefined,
  hasChanged: () => Promise<boolean>,
  { web }: LinkJob,
): Feed {
  const columns = view && !parameterOf(resource, "$select") ? columnsOf(view.columns) : undefined;
  async function select({ box, where }: Filter) {
    const known = bindKnown(where, columns?.fields ?? []);
    const $where = allOf(
      parameterOf(resource, "$where"),
      known && toSql(known, SOQL),
      box && columns?.within(box),
    );
    const get = (parameters: Parameters) =>
      web(withParameters(resource, { $where, ...parameters }));
    const total = expecting(countSchema, await get({ $select: "count(*)", $order: undefined }));
    const $order = [parameterOf(resource, "$order"), ":id"]
      .filter((key, at, all) => key && all.indexOf(key) === at)
      .join();

    async function* pages(): AsyncGenerator<Page> {
      yield* byOffset({
        async pageAt($offset) {
          const records = expecting(
            recordsSchema,
            await get({ $order, $limit: PAGE_ROWS, $offset }),
          );
          return {
            rows: records.map((record) => columns?.rowOf(record) ?? { properties: record }),
          };
        },
        onRepeat() {},
      });
      // Many are replaced whole each night, and the total may then stay the same.
      if (await hasChanged())
        throw incomplete("The data set changed while it was being read. Try again.");
    }
    return { total, pages: pages() };
  }
  return { fields: columns?.fields, hasShapes: columns?.hasShapes ?? false, select };
}

/** A query of the user's own has no key to page by, so it has to fit in one reply. */
function summaryOf(resource: URL, query: string | undefined, { web }: LinkJob): Feed {
  const [, unlimited = query, limit, skipped = 0] = LIMITED.exec(query ?? "") ?? [];
  const from = async ($offset: number, $limit: number) => {
    const parameters = query
      ? { $query: `${unlimited} LIMIT ${$limit} OFFSET ${Number(skipped) + $offset}` }
      : { $limit, $offset };
    return expecting(recordsSchema, await web(withParameters(resource, parameters)));
  };
  async function* pages(): AsyncGenerator<Page> {
    const wanted = Number(limit ?? Infinity);
    const records = await from(0, limit ? wanted : MAX_SUMMARY_ROWS);
    if (records.length < wanted && (await from(records.length, 1)).length > 0)
      throw incomplete(
        "The link's query gives more rows than one reply holds. Use the data set's own link, with where.",
      );
    yield { rows: records.map((properties) => ({ properties })) };
  }
  return { hasShapes: false, select: async () => ({ pages: pages() }) };
}
