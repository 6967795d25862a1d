import { filtersIn, noteOnPaging, parameterOf, without, withParameters } from "../../address.ts";
import type { Service } from "../../service.ts";
import { unlessRefused } from "../../web.ts";
import { capabilitiesOf, localName, schemaOf } from "./capabilities.ts";
import { FILTERS, hasOwnFilter } from "./filter.ts";
import { openLayer } from "./layer.ts";
import { rootOf } from "./xml.ts";

const ENDPOINT = /\/(wfs|ows|wfsserver|mapserv(\.f?cgi|\.exe)?)\/?$/i;
const PAGING = ["count", "maxFeatures", "startIndex"];
const OWN = [
  ...PAGING,
  "request",
  "version",
  "acceptVersions",
  "typeName",
  "typeNames",
  "outputFormat",
  "resultType",
  "format_options",
];

const isNamed = (url: URL) => parameterOf(url, "service")?.toUpperCase() === "WFS";

/** A Web Feature Service, or any request to one. */
export const wfs: Service = {
  recognises: (url) =>
    isNamed(url) || (!parameterOf(url, "service") && ENDPOINT.test(url.pathname)),
  recognisesReply: (text) =>
    /^\s*<[^>]*>\s*(<!--[^>]*>\s*)*<(\w+:)?(WFS_Capabilities|ExceptionReport)\b/.test(text),
  async open(url, job) {
    if (parameterOf(url, "storedQuery_id")) return undefined;
    const server = withParameters(without(url, OWN), { service: "WFS" });
    const describing = without(server, [...FILTERS, "srsName", "propertyName", "sortBy"]);
    const describe = async (parameters: Record<string, string>, name: string) =>
      rootOf(await job.web(withParameters(describing, parameters)), name);
    const asking = describe(
      { request: "GetCapabilities", acceptVersions: "2.0.0,1.1.0,1.0.0" },
      "WFS_Capabilities",
    );
    const root = await (isNamed(url) ? asking : unlessRefused(asking));
    if (!root) return undefined;
    const { types, maxRows, publisher, licence, ...offered } = capabilitiesOf(root);

    const names =
      parameterOf(url, "typeNames", "typeName")?.split(",") ?? types.map(({ name }) => name);
    const listed = names.map(
      (name) =>
        types.find((type) => type.name === name) ??
        types.find((type) => localName(type.name) === localName(name)) ?? {
          name,
          geoJson: offered.geoJson,
        },
    );
    const [type] = listed;
    if (!type || listed.length > 1 || !parameterOf(url, "typeNames", "typeName")) {
      const linkTo = (name: string) =>
        withParameters(url, { service: "WFS", typeName: undefined, typeNames: name });
      return {
        choices: listed.map(({ name, title }) => ({
          id: name,
          label: title ?? name,
          link: linkTo(name),
        })),
      };
    }

    // What the link's own filter means depends on the version that it was written for.
    const version = (hasOwnFilter(url) && parameterOf(url, "version")) || offered.version;
    const naming = { version, [version.startsWith("2") ? "typeNames" : "typeName"]: type.name };
    // Servers disagree on this parameter's name in version 2.
    const described = await unlessRefused(
      describe({ ...naming, typeName: type.name, request: "DescribeFeatureType" }, "schema"),
    );
    const schema = described && schemaOf(described, type.name);
    const chosen = parameterOf(url, "propertyName")?.split(",").map(localName);
    const fields = schema?.fields.filter(({ name }) => !chosen || chosen.includes(name)) ?? [];
    const layer = { url: withParameters(server, naming), version, type, fields };
    return {
      about: { title: type.title ?? localName(type.name), publisher, licence },
      notes: noteOnPaging(url, PAGING),
      filters: filtersIn(url, FILTERS),
      ...(await openLayer(layer, schema, maxRows, job)),
    };
  },
};
