import { z } from "zod";
import { parseAddress } from "../../../outbound/guarded-client.ts";
import { parameterOf, withParameters } from "../address.ts";
import type { LinkJob, Opened, Service } from "../service.ts";
import { ifFitting, optionalText } from "../web.ts";
import { itemSchema, openItem } from "./arcgis-item.ts";

const PAGE =
  /^\/(?:datasets|maps)\/(?<name>[^/.]+)(?:\/(?:about|explore|api|data|geoservice))?\/?$/;
const ITEM = /^(?<id>[\da-f]{32})(?:_(?<layer>\d+))?$/i;

const datasetSchema = z.object({
  id: optionalText,
  attributes: z.object({
    url: optionalText,
    name: optionalText,
    source: optionalText,
    license: optionalText,
    licenseInfo: optionalText,
  }),
});

const nameIn = ({ pathname }: URL) =>
  PAGE.exec(pathname)?.groups?.name?.replace(/%3A/gi, ":") ?? "";

/** A data set's page on an ArcGIS Hub site, which may be under a city's own domain. */
export const arcgisHub: Service = {
  recognises: (url) => ITEM.test(nameIn(url)) || nameIn(url).includes("::"),
  recognisesReply: (text) =>
    /^\s*<!doctype html/i.test(text) && /opendata-ui|hub(cdn)?\.arcgis\.com/.test(text),
  async open(url, job) {
    const name = nameIn(url);
    const opened = name ? await (ITEM.test(name) ? byId : bySlug)(name, url, job) : undefined;
    const doubts = parameterOf(url, "filters", "where")
      ? ["The filters that were set on its page are not applied."]
      : [];
    return opened && { ...opened, doubts };
  },
};

/** A site may answer for itself, and otherwise Esri's own server does. */
async function lookUp<Content>(
  path: string,
  schema: z.ZodType<Content>,
  servers: (string | undefined)[],
  { web }: LinkJob,
) {
  for (const server of new Set(servers)) {
    const address = server && new URL(server + path);
    const content = address && ifFitting(schema, await web(address));
    if (address && content) return { address, content };
  }
  return undefined;
}

async function byId(name: string, page: URL, job: LinkJob): Promise<Opened | undefined> {
  const { id, layer = parameterOf(page, "layer") } = ITEM.exec(name)?.groups ?? {};
  const servers = [page.origin, job.config.ARCGIS_PORTAL_URL];
  const item = await lookUp(`/sharing/rest/content/items/${id}?f=json`, itemSchema, servers, job);
  return item && openItem(item.content, item.address, layer, job);
}

async function bySlug(name: string, page: URL, job: LinkJob): Promise<Opened | undefined> {
  const servers = [page.origin, job.config.ARCGIS_HUB_URL];
  const site = name.includes("::")
    ? undefined
    : await lookUp(
        `/api/v3/domains/${page.hostname}`,
        z.object({ orgKey: z.string() }),
        servers,
        job,
      );
  const slug = site ? `${site.content.orgKey}::${name}` : name;
  const schema = z.object({ data: z.tuple([datasetSchema], z.unknown()) });
  const found = await lookUp(
    `/api/v3/datasets${withParameters(new URL(page.origin), { "filter[slug]": slug }).search}`,
    schema,
    servers,
    job,
  );
  if (!found) return undefined;
  const [{ id, attributes }] = found.content.data;
  const { url, name: title, source: publisher, license, licenseInfo } = attributes;
  if (!url) return id ? byId(id, page, job) : undefined;
  const licence = license && !/^(none|custom)$/i.test(license) ? license : licenseInfo;
  const link = parseAddress(url);
  const layer = /Server\/?$/i.test(link.pathname) && parameterOf(page, "layer");
  if (layer) link.pathname = link.pathname.replace(/\/?$/, `/${layer}`);
  return { about: { title: layer ? undefined : title, publisher, licence }, link };
}
