import { z } from "zod";
import { isRecord, parseJson } from "../../../base/json.ts";
import { Problem } from "../../../base/problem.ts";
import { someNames } from "../../../formats/reading/table.ts";
import { parseAddress } from "../../../outbound/guarded-client.ts";
import {
  beside,
  filtersIn,
  noteOnPaging,
  parameterOf,
  without,
  withParameters,
} from "../address.ts";
import { byOffset } from "../paging.ts";
import { incomplete } from "../problems.ts";
import type { About, Field, Filter, LinkJob, Opened, Service } from "../service.ts";
import { expecting, ifFitting, optionalText } from "../web.ts";
import { bindKnown } from "../where/bind.ts";
import { requiredTests } from "../where/condition.ts";

const PAGE =
  /^(?<root>.*?)\/dataset\/(?<name>[\w-]+)(?:\/resource\/(?<resource>[\w-]+)(?:\/view\/[\w-]+)?)?\/?$/;
const ACTION = /^(?<root>.*?)\/api\/(?:3\/)?action\/(?<action>package_show|datastore_search)$/;
const PAGING = ["limit", "offset"];
const PAGE_ROWS = 10_000;
/** `format` is free text, so this lists what is known to have no rows. */
const NO_ROWS = /pdf|html?\b|docx?\b|pptx?\b|rdf|wm[st]|png|jpe?g|^xml$|web ?(page|site)|hub/i;

const result = <Content>(schema: z.ZodType<Content>) =>
  z.object({ success: z.literal(true), result: schema }).transform((body) => body.result);

const resourceSchema = z.object({
  id: z.string(),
  name: optionalText,
  format: optionalText,
  url: optionalText,
  url_type: optionalText,
  last_modified: optionalText,
  datastore_active: z.union([z.boolean(), z.stringbool()]).catch(false),
});
const packageSchema = z.object({
  title: optionalText,
  license_title: optionalText,
  author: optionalText,
  organization: z.object({ title: optionalText }).catch({}),
  resources: z.array(resourceSchema),
});
const searchSchema = z.object({
  fields: z.array(z.object({ id: z.string(), type: z.string() })),
  records: z.array(z.custom<Record<string, unknown>>(isRecord)),
  total: z.number().optional(),
  total_was_estimated: z.boolean().optional(),
});

/** A data set's page, one of its resources, or a search of its datastore. */
export const ckan: Service = {
  recognises: ({ pathname }) => PAGE.test(pathname) || ACTION.test(pathname),
  async open(url, job) {
    const parts = (PAGE.exec(url.pathname) ?? ACTION.exec(url.pathname))?.groups ?? {};
    const { root, action, name = parameterOf(url, "id"), resource: wanted } = parts;
    const api = (called: string) => beside(url, `${root}/api/3/action/${called}`);
    const show = async <Content>(
      kind: string,
      id: string | undefined,
      schema: z.ZodType<Content>,
    ) =>
      id
        ? ifFitting(result(schema), await job.web(withParameters(api(`${kind}_show`), { id })))
        : undefined;

    if (action === "datastore_search") {
      const resource = await show(
        "resource",
        parameterOf(url, "resource_id", "id"),
        z.object({ package_id: z.string() }),
      );
      const dataset = await show("package", resource?.package_id, packageSchema);
      return { ...(await openDatastore(url, job)), about: dataset && aboutOf(dataset) };
    }
    const dataset = await show("package", name, packageSchema);
    if (!dataset) return undefined;
    const about = aboutOf(dataset);
    const resource = dataset.resources.find(({ id }) => id === wanted);
    if (!resource) {
      const readable = dataset.resources.filter(
        ({ format = "", datastore_active }) => datastore_active || !NO_ROWS.test(format),
      );
      if (wanted || readable.length === 0) throw nothingToLoad(dataset, wanted);
      const choices = readable.map(({ id, name: label, format }) => ({
        id,
        label: `${label || id}${format ? ` (${format})` : ""}`,
        link: beside(url, `${root}/dataset/${name}/resource/${id}`),
      }));
      return { about, choices };
    }

    const { id, url: file, url_type, format = "", datastore_active, last_modified } = resource;
    about.updated = last_modified?.slice(0, 10);
    // The datastore is a copy, and can lag behind the file. But only it can be asked for some rows.
    if (
      datastore_active &&
      (!file || url_type === "datastore" || job.filter.where || NO_ROWS.test(format))
    )
      return {
        ...(await openDatastore(withParameters(api("datastore_search"), { resource_id: id }), job)),
        about,
      };
    if (!file) throw nothingToLoad(dataset, wanted);
    const link = parseAddress(file, url);
    return { about, link: /wfs/i.test(format) ? withParameters(link, { service: "WFS" }) : link };
  },
};

function aboutOf({
  title,
  organization,
  author,
  license_title,
}: z.output<typeof packageSchema>): About {
  return { title, publisher: organization.title || author, licence: license_title };
}

function nothingToLoad({ resources }: z.output<typeof packageSchema>, wanted?: string): Problem {
  const held = someNames([...new Set(resources.map(({ format }) => format || "unnamed"))]);
  const detail = wanted
    ? "The data set no longer has that resource. Use the link to the data set itself."
    : `The data set holds no rows to load${held && `, only ${held}`}.`;
  return new Problem("load_failed", detail);
}

async function openDatastore(pasted: URL, { web }: LinkJob): Promise<Opened> {
  const base = without(pasted, [...PAGING, "records_format", "include_total", "callback"]);
  const search = async (address: URL, limit: number, offset = 0) =>
    expecting(
      result(searchSchema),
      await web(withParameters(address, { sort: "_id", limit, offset })),
    );
  const fields = (await search(base, 1)).fields
    .filter(({ id }) => id !== "_full_text")
    // Its loader calls every column of a file text, so that says nothing.
    .map(
      ({ id, type }): Field => ({
        name: id,
        type: /^(int|numeric|float)/.test(type)
          ? "number"
          : /^(date|timestamp)/.test(type)
            ? "date"
            : undefined,
      }),
    );

  async function select({ where }: Filter) {
    const equalities = requiredTests(bindKnown(where, fields))
      .filter(
        ({ operator, fold, type }) => ["=", "IN"].includes(operator) && !fold && type !== "date",
      )
      .map(({ column, values }) => [column, values.length > 1 ? values : values[0]]);
    const own = parseJson(parameterOf(base, "filters") ?? "{}");
    const address =
      equalities.length && isRecord(own)
        ? withParameters(base, {
            filters: JSON.stringify({ ...Object.fromEntries(equalities), ...own }),
          })
        : base;
    const counted = await search(address, 1);
    const pages = byOffset({
      async pageAt(offset) {
        const { records } = await search(address, PAGE_ROWS, offset);
        return {
          rows: records.map(({ _full_text, ...properties }) => ({
            key: properties._id?.toString(),
            properties,
          })),
        };
      },
      onRepeat() {
        throw incomplete("The service sends the same page again, in place of the next.");
      },
    });
    return { total: counted.total_was_estimated ? undefined : counted.total, pages };
  }
  return {
    notes: noteOnPaging(pasted, PAGING),
    filters: filtersIn(pasted, ["filters", "q"]),
    feed: { fields, hasShapes: false, select },
  };
}
