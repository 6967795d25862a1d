import { startLoopback } from "./loopback.ts";
import { matcher } from "./sql-condition.ts";

const ROOT = "/arcgis/rest/services/City/FeatureServer";
export const ITEM_ID = "0123456789abcdef0123456789abcdef";
export const SEVERITIES = ["Property damage", "Injury", "Fatal"];
export const FIRST_CRASH_MS = Date.UTC(2024, 0, 1);

/** 1,707 crashes with gaps in their ids, 40 to a line of a grid whose corner is at `[west, south]`. */
export function crashes(rows = 1707, [west, south] = [-87.8, 41.8], step = 0.005) {
  return {
    id: 3,
    name: "Crashes",
    geometryType: "esriGeometryPoint",
    fields: [
      { name: "OBJECTID", type: "esriFieldTypeOID" },
      { name: "DISTRICT", type: "esriFieldTypeString" },
      { name: "INJURED", type: "esriFieldTypeInteger" },
      {
        name: "SEVERITY",
        type: "esriFieldTypeSmallInteger",
        domain: {
          type: "codedValue",
          codedValues: SEVERITIES.map((name, code) => ({ name, code })),
        },
      },
      { name: "OCCURRED", type: "esriFieldTypeDate" },
    ],
    features: Array.from({ length: rows }, (_, at) => ({
      attributes: {
        OBJECTID: at * 3 + 2,
        DISTRICT: String((at % 7) + 10),
        INJURED: at % 4,
        SEVERITY: at % 3,
        OCCURRED: FIRST_CRASH_MS + at * 6 * 3_600_000,
      },
      geometry: { x: west + (at % 40) * step, y: south + Math.floor(at / 40) * step },
    })),
  };
}

const failure = (code, message, details = []) =>
  Response.json({ error: { code, message, details } });

/**
 * ArcGIS as it is documented: a service at `service`, each layer at `layer(id)`, and an item and a
 * Hub entry for them. It refuses what ArcGIS would, and keeps no order that it is not asked for.
 *
 * A layer is `{id, name, fields, features}`, with anything more for its description. `quirks` are
 * `noPaging`, `noCount`, `ignoresOffset`, `ignoresFilters` and `token`. `intercept(parameters)`
 * may answer a query in its place. All three can be changed between tests.
 */
export async function startArcgis(layers = [crashes()]) {
  const fake = { layers, quirks: {}, intercept: undefined, queries: [], items: {} };

  function describe({ features, ...layer }) {
    return {
      type: layer.geometryType ? "Feature Layer" : "Table",
      copyrightText: "City of Lakeby",
      maxRecordCount: 1000,
      editingInfo: { lastEditDate: Date.UTC(2025, 2, 4) },
      advancedQueryCapabilities: { supportsPagination: !fake.quirks.noPaging },
      ...layer,
    };
  }

  function matching(layer, given) {
    const id = layer.fields.find(({ type }) => type.endsWith("OID")).name;
    const ids = given.objectIds && new Set(given.objectIds.split(",").map(Number));
    let rows = layer.features.filter(({ attributes }) => !ids || ids.has(attributes[id]));
    if (!given.where && !ids) throw new Error("No where clause");
    if (fake.quirks.ignoresFilters) return { id, rows };
    const meets = matcher(
      given.where ?? "1=1",
      layer.fields.map(({ name }) => name),
    );
    rows = rows.filter(({ attributes }) => meets(attributes));
    if (!given.geometry) return { id, rows };
    // Without inSR, the box is in the layer's own metres.
    const [west, south, east, north] =
      given.inSR === "4326" ? given.geometry.split(",").map(Number) : [];
    const corners = ({ x, y, rings } = {}) => rings?.flat() ?? [[x, y]];
    const inBox = ([x, y]) => x >= west && x <= east && y >= south && y <= north;
    return { id, rows: rows.filter(({ geometry }) => corners(geometry).some(inBox)) };
  }

  function query(layer, given) {
    const { quirks } = fake;
    let { id, rows } = matching(layer, given);
    if (given.returnCountOnly === "true" && !quirks.noCount) return { count: rows.length };
    if (given.returnIdsOnly === "true")
      return {
        objectIdFieldName: id,
        objectIds: rows.length ? rows.map((row) => row.attributes[id]).reverse() : null,
      };
    if (quirks.noPaging && (given.resultOffset || given.resultRecordCount))
      throw new Error("Pagination is not supported.");
    if (given.orderByFields !== id && fake.queries.length % 2) rows = rows.toReversed();
    const offset = quirks.ignoresOffset ? 0 : Number(given.resultOffset ?? 0);
    const size = Math.min(
      layer.maxRecordCount ?? 1000,
      Number(given.resultRecordCount ?? Infinity),
    );
    const listed = (given.outFields ?? id).split(",");
    const isListed = (name) => listed.includes("*") || listed.includes(name);
    return {
      spatialReference: layer.spatialReference ?? { wkid: given.outSR === "4326" ? 4326 : 102100 },
      fields: layer.fields.filter(({ name }) => isListed(name)),
      features: rows.slice(offset, offset + size).map(({ attributes, geometry }) => ({
        attributes: Object.fromEntries(
          Object.entries(attributes).filter(([name]) => isListed(name)),
        ),
        geometry: given.returnGeometry === "false" ? undefined : geometry,
      })),
      ...(offset + size < rows.length && { exceededTransferLimit: true }),
    };
  }

  function portal(path, given) {
    const url = server.url + ROOT;
    const item = {
      title: "Traffic crashes",
      licenseInfo: "<p>CC BY 4.0</p>",
      accessInformation: "Lakeby Police",
    };
    const items = { [ITEM_ID]: { ...item, type: "Feature Service", url }, ...fake.items };
    const [, id, data] = /\/sharing\/rest\/content\/items\/(\w+)(\/data)?$/.exec(path) ?? [];
    if (id && !items[id]) return failure(400, "Item does not exist or is inaccessible.");
    if (id) return data ? new Response(items[id].data) : Response.json(items[id]);
    if (path.startsWith("/api/v3/domains/")) return Response.json({ orgKey: "lakeby" });
    if (path !== "/api/v3/datasets") return undefined;
    const found = given["filter[slug]"] === "lakeby::traffic-crashes";
    return Response.json({
      data: found
        ? [
            {
              id: `${ITEM_ID}_3`,
              attributes: {
                url: `${url}/3`,
                name: item.title,
                license: "CC-BY-4.0",
                source: "Lakeby Police",
              },
            },
          ]
        : [],
    });
  }

  const server = await startLoopback(async (request) => {
    const { pathname: path, searchParams } = new URL(request.url);
    const given = Object.fromEntries(
      request.method === "POST" ? await request.formData() : searchParams,
    );
    if (!path.startsWith("/arcgis/rest/"))
      return portal(path, given) ?? new Response("", { status: 404 });
    if (request.url.length > 2048) return new Response("", { status: 414 });
    if (given.f !== "json") return new Response("<html>Services Directory</html>");
    if (fake.quirks.token && given.token !== fake.quirks.token)
      return failure(499, "Token Required");
    if (path === "/arcgis/rest/services")
      return Response.json({ services: [{ name: "City", type: "FeatureServer" }] });
    const listed = (wanted) =>
      fake.layers
        .filter((layer) => !layer.geometryType !== wanted)
        .map(({ id, name }) => ({ id, name }));
    if (path === ROOT) return Response.json({ layers: listed(true), tables: listed(false) });
    const [id, operation] = path.slice(ROOT.length + 1).split("/");
    const layer = fake.layers.find((other) => String(other.id) === id);
    if (!layer) return failure(400, "Invalid URL");
    if (!operation) return Response.json(describe(layer));
    fake.queries.push(given);
    try {
      return fake.intercept?.(given) ?? Response.json(query(layer, given));
    } catch (error) {
      return failure(400, "Unable to complete operation.", [error.message]);
    }
  });

  return Object.assign(fake, server, {
    host: new URL(server.url).host,
    service: server.url + ROOT,
    layer: (id = 3) => `${server.url}${ROOT}/${id}`,
    failure,
    reset: () =>
      Object.assign(fake, { layers, quirks: {}, intercept: undefined, queries: [], items: {} }),
  });
}
