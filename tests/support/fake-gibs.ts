import { existsSync, readFileSync } from "node:fs";
import sharp from "sharp";
import { startLoopback } from "./loopback.ts";
import { sharedData } from "./needs.ts";

export const TRUE_COLOR = "MODIS_Terra_CorrectedReflectance_TrueColor";
export const AEROSOL = "MODIS_Aqua_Aerosol_Optical_Depth_3km";
export const SEA_TEMPERATURE = "GHRSST_L4_MUR_Sea_Surface_Temperature";
export const SNOW = "MODIS_Terra_NDSI_Snow_Cover";
export const NIGHT_PICTURE = "VIIRS_SNPP_DayNightBand_ENCC";
export const GOES = "GOES-East_ABI_GeoColor";
export const FIRES = "MODIS_Combined_Thermal_Anomalies_All";
export const COASTLINES = "Coastlines_15m";
/** In this catalogue, but not in the built-in list. */
export const SALINITY = "Aquarius_Sea_Surface_Salinity_Monthly";

const HOST = "https://gibs.earthdata.nasa.gov";
const YESTERDAY = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10);
const dayOf = (time) => Number(time.slice(8, 10));
/** Values change every 10° of latitude, so a pixel's expected colour does not hang on rounding. */
const bandOf = (latitude) => Math.floor(Math.abs(latitude) / 10);

const LAYERS = {
  [TRUE_COLOR]: {
    title: "Corrected Reflectance (True Color, MODIS, Terra)",
    level: 9,
    extension: "jpg",
    periods: [`2000-02-24/${YESTERDAY}/P1D`],
    color: (_latitude, time) => [20, 40 + dayOf(time) * 6, 110, 255],
  },
  [AEROSOL]: {
    title: "Aerosol Optical Depth 3km (3km, MODIS, Aqua)",
    level: 6,
    periods: ["2002-07-04/2020-09-11/P1D", `2020-09-14/${YESTERDAY}/P1D`],
    scale: { step: 0.005, bins: 200 },
    value: (latitude, time) => 0.002 + (dayOf(time) % 12) * 0.05 + bandOf(latitude) * 0.01,
  },
  [SEA_TEMPERATURE]: {
    title: "Sea Surface Temperature (L4, MUR, GHRSST)",
    level: 7,
    periods: [`2002-06-01/${YESTERDAY}/P1D`],
    scale: { step: 0.15, bins: 214, units: "°C" },
    value: (latitude, time) => 24.02 - bandOf(latitude) * 3 + dayOf(time) * 0.3,
  },
  [SNOW]: {
    title: "Snow Cover (Normalized Difference Snow Index, MODIS, Terra)",
    level: 8,
    periods: [`2000-02-24/${YESTERDAY}/P1D`],
    scale: { step: 1, bins: 101 },
    value: (latitude) => (bandOf(latitude) < 4 ? undefined : bandOf(latitude) * 10),
  },
  [SALINITY]: {
    title: "Sea Surface Salinity (Monthly, Aquarius)",
    level: 6,
    periods: ["2011-08-01/2015-06-01/P1M"],
    scale: { step: 0.25, bins: 160, units: "PSU" },
    value: (_latitude, time) => 30.1 + Number(time.slice(5, 7)) * 0.5,
  },
  [NIGHT_PICTURE]: {
    title: "Nighttime Imagery (Day/Night Band, Enhanced Near Constant Contrast)",
    level: 8,
    periods: ["2016-11-30/2023-07-07/P1D"],
    color: (_latitude, time) => [...Array(3).fill(250 - dayOf(time) * 7), 255],
  },
  [GOES]: {
    title: "GeoColor (ABI, GOES-East)",
    level: 7,
    periods: ["2024-03-05T00:00:00Z/2024-03-06T23:50:00Z/PT10M"],
    color: (_latitude, time) => [90, 90, Number(time.slice(11, 13)) * 10, 255],
  },
  [COASTLINES]: { title: "Coastlines", level: 13, color: () => [0, 0, 0, 0] },
  [FIRES]: {
    title: "Fires and Thermal Anomalies (Day and Night, MODIS)",
    vector: true,
    periods: [`2002-07-04/${YESTERDAY}/P1D`],
    color: (latitude) => (latitude > 39 && latitude < 40 ? [236, 98, 16, 255] : [0, 0, 0, 0]),
  },
};

/** The value painted at a latitude on a date. There is none south of 60° S. */
export function valueAt(id, latitude, time) {
  return latitude < -60 ? undefined : LAYERS[id].value(latitude, time);
}

/** The `[r, g, b, a]` painted at a latitude on a date. */
export function colorAt(id, latitude, time) {
  if (LAYERS[id].color) return LAYERS[id].color(latitude, time);
  const bin = binAt(id, latitude, time);
  return bin ? [...bin.rgb, 255] : [0, 0, 0, 0];
}

export function binAt(id, latitude, time) {
  const value = valueAt(id, latitude, time);
  return binsOf(id).find(({ low, high }) => value === low || (value > low && value < high));
}

/** The visible bins of a layer's colormap, as `{rgb, low, high}`. */
export function binsOf(id) {
  const entry = /rgb="([\d,]+)" transparent="false"[^>]* value="\[([^"]+)[)\]]"/g;
  LAYERS[id].bins ??= [...colormapXml(id).matchAll(entry)].map(([, rgb, range]) => {
    const [low, high = low] = range.split(",").map((end) => Number(end.replace("INF", "Infinity")));
    return { rgb: rgb.split(",").map(Number), low, high };
  });
  return LAYERS[id].bins;
}

/** NASA's own when the sample files are at hand, and otherwise one of the same form. */
function colormapXml(id) {
  const real = sharedData(`geoui/colormaps/${id}.xml`);
  if (existsSync(real)) return readFileSync(real, "utf8");
  const { step, bins, units } = LAYERS[id].scale;
  const rows = Array.from({ length: bins }, (_, index) => {
    const edges = [index, index + 1].map((edge) => Number((edge * step).toFixed(3)));
    const rgb = `${40 + index},${250 - index},${(index * 5) % 256}`;
    return [
      `<ColorMapEntry rgb="${rgb}" transparent="false" value="[${edges})" ref="${index}"/>`,
      `<LegendEntry rgb="${rgb}" tooltip="${edges.join(" – ")}" id="${index}"/>`,
    ];
  });
  return `<ColorMaps><ColorMap title="${LAYERS[id].title}" ${units ? `units="${units}"` : ""}>
    <Entries>${rows.map(([entry]) => entry).join("")}</Entries>
    <Legend type="continuous" minLabel="0" maxLabel="${Number((bins * step).toFixed(3))}">
    ${rows.map(([, legend]) => legend).join("")}</Legend></ColorMap></ColorMaps>`;
}

/** In today's form: single quotes, and vector layers only in the geographic document. */
function capabilitiesXml(projection) {
  const layers = Object.entries(LAYERS)
    .filter(([, { vector }]) => projection === "epsg4326" || !vector)
    .map(([id, { title, level, extension = "png", periods, scale, vector }]) => {
      const format = vector
        ? "application/vnd.mapbox-vector-tile"
        : `image/${extension.replace("jpg", "jpeg")}`;
      const set = projection === "epsg4326" ? "1km" : `GoogleMapsCompatible_Level${level}`;
      const template = (time) =>
        `<ResourceURL resourceType='tile' format='${format}' template='${HOST}/wmts/${projection}/best/${id}/default/${time}{TileMatrixSet}/{TileMatrix}/{TileRow}/{TileCol}.${extension}'/>`;
      return `<Layer><ows:Title xml:lang='en'>${title}</ows:Title><ows:Identifier>${id}</ows:Identifier>
        ${scale ? `<ows:Metadata xlink:href='${HOST}/colormaps/v1.3/map-of-${id}.xml' xlink:role='http://earthdata.nasa.gov/gibs/metadata-type/colormap/1.3'/>` : ""}
        ${periods ? `<Dimension><ows:Identifier>Time</ows:Identifier>${periods.map((period) => `<Value>${period}</Value>`).join("")}</Dimension>` : ""}
        <TileMatrixSetLink><TileMatrixSet>${set}</TileMatrixSet></TileMatrixSetLink>
        <Format>${format}</Format>${template("")}${periods ? template("{Time}/") : ""}</Layer>`;
    });
  return `<Capabilities xmlns:ows='http://www.opengis.net/ows/1.1'><Contents>${layers.join("")}</Contents></Capabilities>`;
}

function hasTime({ periods }, time) {
  if (!periods || time === "default") return true;
  return periods.some((period) => {
    const [start, end] = period.split("/");
    return time.length === start.length && time >= start && time <= end;
  });
}

/** `top` and `bottom` run from 1 at the top of the Mercator world to -1 at its foot. */
async function paint(id, time, top, bottom, extension) {
  const pixels = Buffer.alloc(256 * 256 * 4);
  const date = !time || time === "default" ? YESTERDAY : time;
  for (let row = 0; row < 256; row++) {
    const northing = top + ((bottom - top) * (row + 0.5)) / 256;
    const latitude = (Math.atan(Math.sinh(Math.PI * northing)) * 180) / Math.PI;
    pixels.fill(Buffer.from(colorAt(id, latitude, date)), row * 1024, (row + 1) * 1024);
  }
  const image = sharp(pixels, { raw: { width: 256, height: 256, channels: 4 } });
  const isJpeg = extension === "jpg";
  const body = await (isJpeg ? image.jpeg({ quality: 100 }) : image.png()).toBuffer();
  return new Response(body, { headers: { "content-type": isJpeg ? "image/jpeg" : "image/png" } });
}

const xml = (text, status = 200) =>
  new Response(text, { status, headers: { "content-type": "text/xml" } });

const TILE =
  /^\/wmts\/epsg3857\/best\/([^/]+)\/default\/(?:([^/]+)\/)?GoogleMapsCompatible_Level(\d+)\/(\d+)\/(\d+)\/\d+\.(\w+)$/;

function answer({ pathname, searchParams }) {
  const path = decodeURIComponent(pathname);
  const projection = /^\/wmts\/(\w+)\/best\/1.0.0\/WMTSCapabilities.xml$/.exec(path)?.[1];
  if (projection) return xml(capabilitiesXml(projection));
  const mapped = /^\/colormaps\/v1.3\/map-of-(.+)\.xml$/.exec(path)?.[1];
  if (LAYERS[mapped]?.scale) return xml(colormapXml(mapped));

  if (path.endsWith("/wms.cgi")) {
    const [id, time] = [searchParams.get("LAYERS"), searchParams.get("TIME") ?? "default"];
    if (!LAYERS[id] || !hasTime(LAYERS[id], time)) return xml("<ServiceExceptionReport/>");
    const [, bottom, , top] = searchParams.get("BBOX").split(",");
    return paint(id, time, top / 20037508.34, bottom / 20037508.34, "png");
  }

  const [, id, time = "default", level, zoom, row, extension] = TILE.exec(path) ?? [];
  const layer = LAYERS[id];
  if (!layer || layer.vector || !hasTime(layer, time)) return xml("<ExceptionReport/>", 404);
  const isAdvertised = Number(level) === layer.level && extension === (layer.extension ?? "png");
  if (!isAdvertised || Number(zoom) > layer.level) return xml("<ExceptionReport/>", 400);
  const height = 2 / 2 ** zoom;
  return paint(id, time, 1 - row * height, 1 - row * height - height, extension);
}

/**
 * GIBS, with tiles painted from each layer's colormap. Give `env` to the app.
 * `intercept(url)` may return a Response to send in place of the usual one.
 */
export async function startFakeGibs() {
  const gibs = { intercept: (_url) => undefined };
  const server = await startLoopback(async (request) => {
    const url = new URL(request.url);
    const response = (await gibs.intercept(url)) ?? (await answer(url));
    response.headers.set("access-control-allow-origin", "*");
    return response;
  });
  return Object.assign(gibs, server, { env: { GIBS_URL: server.url } });
}
