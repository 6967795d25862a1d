import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { parseAddress } from "../../../outbound/guarded-client.ts";
import { beside, parameterOf, withParameters } from "../address.ts";
import type { Choice, LinkJob, Opened, Service } from "../service.ts";
import { optionalText } from "../web.ts";
import { ask } from "./arcgis/ask.ts";

const PAGE =
  /^(?<portal>.*?)\/(home\/item\.html|home\/webmap\/viewer\.html|apps\/mapviewer\/index\.html)$/i;
const REST = /^(?<portal>.*?)\/sharing\/rest\/content\/items\/(?<id>[\da-f]{32})\/?$/i;
const FILE_TYPE =
  /^(CSV( Collection)?|GeoJson|GeoPackage|KML|Microsoft Excel|Shapefile|Apache Parquet)$/i;
const SERVICE_TYPE = /^((Feature|Map) Service|WFS|OGCFeatureServer)$/i;

export const itemSchema = z.object({
  title: z.string(),
  type: z.string(),
  url: optionalText,
  owner: optionalText,
  accessInformation: optionalText,
  licenseInfo: optionalText,
});

const mapLayerSchema = z.object({
  title: optionalText,
  url: optionalText,
  layerDefinition: z.object({ definitionExpression: optionalText }).catch({}),
  get layers() {
    return z.array(mapLayerSchema).catch([]);
  },
});

/** An item's page, or a web map, on ArcGIS Online or an organisation's own portal. */
export const arcgisItem: Service = {
  recognises: ({ pathname }) => PAGE.test(pathname) || REST.test(pathname),
  async open(url, job) {
    const { portal, id = parameterOf(url, "id", "webmap") } =
      (PAGE.exec(url.pathname) ?? REST.exec(url.pathname))?.groups ?? {};
    const service = parameterOf(url, "url");
    if (!id || !/^\w+$/.test(id)) return service ? { link: parseAddress(service) } : undefined;
    const address = beside(url, `${portal}/sharing/rest/content/items/${id}`, ["token"]);
    return openItem(
      await ask(job, address, itemSchema),
      address,
      parameterOf(url, "sublayer"),
      job,
    );
  },
};

/** `address` is the item's own in its portal. */
export async function openItem(
  item: z.output<typeof itemSchema>,
  address: URL,
  layer: string | undefined,
  job: LinkJob,
): Promise<Opened> {
  const { title, type, url, owner, accessInformation, licenseInfo } = item;
  const about = { title, publisher: accessInformation || owner, licence: licenseInfo };
  const data = beside(address, `${address.pathname}/data`, ["token"]);
  // A token goes only to the host that it came with.
  const linkTo = (text: string) => {
    const link = parseAddress(text);
    return link.origin === address.origin && !link.search
      ? beside(address, link.pathname, ["token"])
      : link;
  };

  if (FILE_TYPE.test(type)) return url ? { about, link: linkTo(url) } : { about, file: data };
  if (type === "Web Map") {
    const { operationalLayers } = await ask(
      job,
      data,
      z.object({ operationalLayers: z.array(mapLayerSchema) }),
    );
    const choicesIn = (layers: typeof operationalLayers): Choice[] =>
      layers.flatMap(({ title: label = "", url: id, layerDefinition, layers: inner }) =>
        id && /\/(Feature|Map)Server\b/i.test(id)
          ? {
              id,
              label,
              link: withParameters(linkTo(id), { where: layerDefinition.definitionExpression }),
            }
          : choicesIn(inner),
      );
    // The map's terms are not those of the layers in it.
    return { about: { title }, choices: choicesIn(operationalLayers) };
  }
  if (!url || !SERVICE_TYPE.test(type))
    throw new Problem(
      "load_failed",
      `That item is of the type ${type}, which has no rows. Use the link to one of its layers.`,
    );
  const link = linkTo(url);
  if (type === "WFS") return { about, link: withParameters(link, { service: "WFS" }) };
  if (!layer || !/Server\/?$/i.test(link.pathname)) return { about, link };
  link.pathname = link.pathname.replace(/\/?$/, `/${layer}`);
  return { about: { ...about, title: undefined }, link };
}
