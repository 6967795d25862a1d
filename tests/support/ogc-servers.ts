import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { collection } from "./files.ts";
import { startLoopback } from "./loopback.ts";
import { mapserverPath, pygeoapiPath } from "./needs.ts";

function folderWith(features) {
  const folder = mkdtempSync(join(tmpdir(), "plumbline-ogc-"));
  writeFileSync(join(folder, "wells.geojson"), collection(features));
  return folder;
}

/**
 * Real MapServer, as a CGI program. It gives 10 rows at most. In the map `DEGREES`, `wells` comes as
 * GeoJSON and `gml` only as GML. `GRID` has no types, and only Europe's grid, which is north first.
 */
export async function startMapServer(features) {
  const folder = folderWith(features);
  const layer = (name, metadata) => `LAYER NAME "${name}" TYPE POINT STATUS ON TEMPLATE "none"
    CONNECTIONTYPE OGR CONNECTION "${folder}/wells.geojson" PROJECTION "init=epsg:4326" END
    METADATA "wfs_title" "The ${name}" "gml_include_items" "all" "gml_featureid" "well" ${metadata} END END`;
  const map = (code, extent, ...layers) => `MAP EXTENT ${extent} PROJECTION "init=epsg:${code}" END
    OUTPUTFORMAT NAME "geojson" DRIVER "OGR/GEOJSON" MIMETYPE "application/json; subtype=geojson"
      FORMATOPTION "STORAGE=stream" FORMATOPTION "FORM=SIMPLE" END
    WEB METADATA "wfs_enable_request" "*" "wfs_onlineresource" "http://inside.invalid/?" "wfs_maxfeatures" "10"
      "wfs_srs" "EPSG:${code}" "wfs_accessconstraints" "CC0" "ows_contactorganization" "Water Board" END END
    ${layers.join("\n")} END`;
  const [typed, asJson] = ['"gml_types" "auto"', '"wfs_getfeature_formatlist" "geojson"'];
  const files = {
    "degrees.map": map(
      4326,
      "3 50 8 54",
      layer("wells", `${typed} ${asJson}`),
      layer("gml", typed),
    ),
    "grid.map": map(3035, "3000000 2000000 5000000 4000000", layer("grid", asJson)),
    config: `CONFIG MAPS DEGREES "${folder}/degrees.map" GRID "${folder}/grid.map" END ENV MS_MAP_NO_PATH "1" END END`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

  const server = await startLoopback(async ({ url }) => {
    const env = {
      REQUEST_METHOD: "GET",
      QUERY_STRING: new URL(url).search.slice(1),
      MAPSERVER_CONFIG_FILE: join(folder, "config"),
    };
    const { stdout } = await promisify(execFile)(mapserverPath, { env });
    const end = stdout.indexOf("\r\n\r\n");
    return new Response(stdout.slice(end + 4), {
      status: Number(/^Status: (\d+)/m.exec(stdout.slice(0, end))?.[1] ?? 200),
    });
  });
  return {
    ...server,
    host: new URL(server.url).host,
    endpoint: (map = "DEGREES") => `${server.url}/cgi-bin/mapserv?map=${map}`,
    close: () => server.close().then(() => rmSync(folder, { recursive: true })),
  };
}

/** Real pygeoapi with the collections `wells` and `again`. It gives 10 rows at most. */
export async function startPygeoapi(features) {
  const folder = folderWith(features);
  const free = await startLoopback(() => new Response());
  await free.close();
  const { url } = free;
  const resource = (title) => ({
    type: "collection",
    title,
    description: title,
    keywords: [],
    links: [
      {
        rel: "license",
        type: "text/html",
        title: "CC BY 4.0",
        href: "https://creativecommons.org/licenses/by/4.0/",
      },
    ],
    extents: {
      spatial: { bbox: [3, 50, 8, 54], crs: "http://www.opengis.net/def/crs/OGC/1.3/CRS84" },
    },
    providers: [
      { type: "feature", name: "GeoJSON", data: join(folder, "wells.geojson"), id_field: "well" },
    ],
  });
  const config = {
    server: {
      bind: { host: "127.0.0.1", port: Number(new URL(url).port) },
      url,
      encoding: "utf-8",
      languages: ["en-US"],
      limits: { default_items: 10, max_items: 10 },
      map: { url, attribution: "" },
    },
    logging: { level: "ERROR" },
    metadata: {
      identification: { title: "Water Board", description: "Wells", keywords: [], url },
      license: { name: "CC BY 4.0", url },
      provider: { name: "Water Board", url },
      contact: {},
    },
    resources: { wells: resource("Wells"), again: resource("Wells again") },
  };
  writeFileSync(join(folder, "config.yml"), JSON.stringify(config));
  writeFileSync(join(folder, "openapi.yml"), "{}");

  // Its own `serve` starts a second process to reload it, which would outlive this one.
  const python = readFileSync(pygeoapiPath, "utf8").match(/^#!(.*)/)[1];
  const script = `from pygeoapi.flask_app import APP
from werkzeug.serving import make_server
server = make_server("127.0.0.1", ${config.server.bind.port}, APP)
print("Listening", flush=True)
server.serve_forever()`;
  const env = {
    PYGEOAPI_CONFIG: join(folder, "config.yml"),
    PYGEOAPI_OPENAPI: join(folder, "openapi.yml"),
  };
  const child = spawn(python, ["-c", script], { env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  let log = "";
  await new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      log += text;
    });
    child.stdout.on("data", (text) => text.includes("Listening") && resolve());
    closed.then(() => reject(new Error(`pygeoapi did not start: ${log}`)));
  });
  return {
    url,
    host: new URL(url).host,
    async close() {
      child.kill();
      await closed;
      rmSync(folder, { recursive: true });
    },
  };
}
