import { z } from "zod";
import { Problem } from "../../../../base/problem.ts";
import { beside, parameterOf } from "../../address.ts";
import type { Choice, LinkJob, Opened, Service } from "../../service.ts";
import { optionalText, unlessRefused } from "../../web.ts";
import { ask } from "./ask.ts";
import { layerSchema, openLayer } from "./layer.ts";
import { openSummary } from "./summary.ts";

const SERVICE = /^(?<root>.*\/(?:Feature|Map)Server)(?:\/(?<layer>\d+)(?:\/query)?|\/layers)?\/?$/i;
const FOLDER = /^(?<root>.*\/rest\/services)(?:\/[^/.]+)?\/?$/i;

const entries = z
  .array(
    z.object({
      id: z.number(),
      name: z.string(),
      type: optionalText,
      subLayerIds: z.array(z.number()).catch([]),
    }),
  )
  .catch([]);
const serviceSchema = z.object({ layers: entries, tables: entries, copyrightText: optionalText });
const groupSchema = z.object({ name: z.string(), type: optionalText, subLayers: entries });
const folderSchema = z.object({
  folders: z.array(z.string()).catch([]),
  services: z.array(z.object({ name: z.string(), type: z.string() })),
});

/** A layer, a service, or a folder of services, on ArcGIS Online or anyone's own server. */
export const arcgis: Service = {
  recognises: ({ pathname }) => SERVICE.test(pathname) || FOLDER.test(pathname),
  async open(url, job) {
    const { root, layer } = SERVICE.exec(url.pathname)?.groups ?? {};
    if (!root) return openFolder(url, job);
    const at = (path: string | number) => beside(url, `${root}/${path}`, ["token"]);
    const choicesOf = (layers: z.output<typeof entries>): Choice[] =>
      layers
        .filter(
          ({ type, subLayerIds }) =>
            subLayerIds.length === 0 && !/^(Group|Raster)/.test(type ?? ""),
        )
        .map(({ id, name }) => ({ id: String(id), label: name, link: at(id) }));

    if (!layer) {
      const service = await ask(job, beside(url, root, ["token"]), serviceSchema);
      const choices = choicesOf([...service.layers, ...service.tables]);
      return { about: { publisher: service.copyrightText }, choices };
    }
    const described = await ask(job, at(layer), z.union([layerSchema, groupSchema]));
    if ("subLayers" in described) {
      if (described.subLayers.length > 0) return { choices: choicesOf(described.subLayers) };
      throw new Problem(
        "load_failed",
        `${described.name} is a ${described.type ?? "layer"}, which has no rows.`,
      );
    }
    const query = new URL(url);
    query.pathname = `${root}/${layer}/query`;
    const isSummary =
      parameterOf(url, "outStatistics") ||
      /^true$/i.test(parameterOf(url, "returnDistinctValues") ?? "");
    return isSummary ? openSummary(described.name, query, job) : openLayer(described, query, job);
  },
};

async function openFolder(url: URL, job: LinkJob): Promise<Opened | undefined> {
  const { root } = FOLDER.exec(url.pathname)?.groups ?? {};
  const listed = await unlessRefused(ask(job, url, folderSchema));
  if (!listed) return undefined;
  const { folders, services } = listed;
  const choice = (path: string, label: string) => ({
    id: path,
    label,
    link: beside(url, `${root}/${path}`, ["token"]),
  });
  return {
    choices: [
      ...services
        .filter(({ type }) => /^(Feature|Map)Server$/.test(type))
        .map(({ name, type }) => choice(`${name}/${type}`, name)),
      ...folders.map((name) => choice(name, `${name}/`)),
    ],
  };
}
