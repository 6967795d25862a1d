import proj4 from "proj4";
import { writeGeoTiff } from "../../src/raster/tiff/write.ts";

const utm = (epsg) =>
  proj4(`+proj=utm +zone=${epsg % 100} ${epsg > 32700 ? "+south" : ""} +datum=WGS84`);

export const toDegrees = (epsg, point) => utm(epsg).inverse(point);
export const toUtm = (epsg, position) => utm(epsg).forward(position);

/** A box in UTM, `[west, south, east, north]`, as a GeoJSON feature. */
export function utmBox(epsg, [west, south, east, north], properties = {}) {
  const ring = [
    [west, south],
    [east, south],
    [east, north],
    [west, north],
    [west, south],
  ].map((corner) => toDegrees(epsg, corner));
  return { type: "Feature", properties, geometry: { type: "Polygon", coordinates: [ring] } };
}

export function bboxOf({ geometry }) {
  const [xs, ys] = [0, 1].map((axis) => geometry.coordinates[0].map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/**
 * A Cloud Optimized GeoTIFF over a UTM box. `valueAt(easting, northing)` gives a number, or four
 * bytes, of which the last is tagged as alpha, as NAIP's near-infrared often is.
 */
export function makeCog({ epsg, box, metres, type = Uint8Array, tileSize = 64 }, valueAt) {
  const [west, south, east, north] = box;
  const bands = [valueAt(west, north)].flat().length;
  const level = (shrinkage) => {
    const width = Math.ceil(Math.round((east - west) / metres) / shrinkage);
    const height = Math.ceil(Math.round((north - south) / metres) / shrinkage);
    const data = new type(width * height * bands);
    for (let row = 0; row < height; row++) {
      const northing = north - ((row + 0.5) * (north - south)) / height;
      for (let column = 0; column < width; column++) {
        const value = valueAt(west + ((column + 0.5) * (east - west)) / width, northing);
        data.set(bands === 1 ? [value] : value, (row * width + column) * bands);
      }
    }
    return { width, height, bands, data };
  };
  const placement = { left: west, top: north, across: metres, down: metres };
  return writeGeoTiff(level(1), { epsg, placement, tileSize, overviews: [2, 4, 8].map(level) });
}

/** For `addNaip` of the fake catalogue. */
export function naipScene({ id, date, year, ...grid }, valueAt) {
  const bbox = bboxOf(utmBox(grid.epsg, grid.box));
  return { id, date, year, bbox, gsd: grid.metres, image: makeCog(grid, valueAt) };
}

/** For `addSentinel`. `valueAt` gives `{ red, green, blue, nir, scl }`. */
export function sentinelScene({ id, date, properties, ...grid }, valueAt) {
  const band = (name, layout) => [
    name,
    makeCog({ ...grid, ...layout }, (x, y) => valueAt(x, y)[name]),
  ];
  const bands = Object.fromEntries([
    ...["red", "green", "blue", "nir"].map((name) => band(name, { metres: 10, type: Uint16Array })),
    band("scl", { metres: 20 }),
  ]);
  return { id, date, properties, bands, bbox: bboxOf(utmBox(grid.epsg, grid.box)) };
}
