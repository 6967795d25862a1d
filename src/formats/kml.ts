import { count } from "../base/text.ts";
import { child, childText, descendants, eachElement, type XmlElement } from "../base/xml.ts";
import { decode } from "./reading/decode.ts";
import { Features } from "./reading/features.ts";
import type { TextJob } from "./reading/stage.ts";
import type { Table } from "./reading/table.ts";

const NOT_DATA = ["GroundOverlay", "ScreenOverlay", "PhotoOverlay", "NetworkLink"];

interface Shape {
  type: string;
  coordinates?: unknown;
  geometries?: Shape[];
}

/** Every placemark is a row, whatever its folder. GDAL's reader drops their ExtendedData. */
export async function parseKml(job: TextJob): Promise<Table[]> {
  const features = new Features(job.folder, { typed: false });
  const skipped = new Map<string, number>();
  const chunks = decode(job.file, job.encoding);
  await eachElement(chunks, ["Placemark", ...NOT_DATA], (element, ancestors) => {
    if (element.name !== "Placemark") {
      skipped.set(element.name, (skipped.get(element.name) ?? 0) + 1);
      return;
    }
    const folders = ancestors.filter(({ name }) => name === "Folder");
    const data = child(element, "ExtendedData");
    const span = child(element, "TimeSpan");
    const properties = {
      name: childText(element, "name") ?? null,
      description: childText(element, "description"),
      address: childText(element, "address"),
      folder: folders.map((folder) => childText(folder, "name")).join(" / ") || undefined,
      time: childText(child(element, "TimeStamp"), "when") ?? childText(span, "begin"),
      end_time: childText(span, "end"),
      ...Object.fromEntries([
        ...descendants(data, "Data").map((field) => [
          field.attributes.name,
          childText(field, "value"),
        ]),
        ...descendants(data, "SimpleData").map((field) => [
          field.attributes.name,
          field.text.trim(),
        ]),
      ]),
    };
    features.add(properties, combined(element.children.flatMap(shapesOf)));
  });
  const table = features.finish();
  const others = [...skipped].map(([name, times]) => count(times, name));
  if (others.length)
    table.notes.push(`Left out pictures and links to other files: ${others.join(", ")}.`);
  return [table];
}

function shapesOf(element: XmlElement): Shape[] {
  switch (element.name) {
    case "Point":
      return [{ type: "Point", coordinates: positionsOf(element)[0] }];
    case "LineString":
    case "LinearRing":
      return [{ type: "LineString", coordinates: positionsOf(element) }];
    case "Polygon": {
      const rings = ["outerBoundaryIs", "innerBoundaryIs"]
        .flatMap((side) => descendants(element, side))
        .flatMap((boundary) => descendants(boundary, "LinearRing"));
      return [{ type: "Polygon", coordinates: rings.map(positionsOf) }];
    }
    case "Track": {
      const coordinates = descendants(element, "coord").map(({ text }) => text.trim().split(/\s+/));
      return [{ type: "LineString", coordinates }];
    }
    case "Model": {
      const at = child(element, "Location");
      return [
        { type: "Point", coordinates: [childText(at, "longitude"), childText(at, "latitude")] },
      ];
    }
    case "MultiGeometry":
    case "MultiTrack":
      return element.children.flatMap(shapesOf);
    default:
      return [];
  }
}

function positionsOf(element: XmlElement): string[][] {
  const tuples = (childText(element, "coordinates") ?? "")
    .replace(/\s+/g, " ")
    .replace(/ ?, ?/g, ",");
  return tuples.split(" ").flatMap((tuple) => inTuples(tuple.split(",").filter(Boolean)));
}

/** Some writers put commas between points too. A height is told from a longitude by how near it is. */
function inTuples(numbers: string[]): string[][] {
  if (numbers.length < 4) return [numbers];
  const split = (size: number) =>
    Array.from({ length: numbers.length / size }, (_, at) =>
      numbers.slice(at * size, (at + 1) * size),
    );
  const length = (points: string[][]) =>
    points.reduce((sum, [x, y], at) => {
      const [lastX, lastY] = points[at - 1] ?? [x, y];
      return sum + Math.hypot(Number(x) - Number(lastX), Number(y) - Number(lastY));
    }, 0);
  const ways = [3, 2].filter((size) => numbers.length % size === 0).map(split);
  return ways.sort((a, b) => length(a) - length(b))[0] ?? [[]];
}

function combined(shapes: Shape[]): Shape | null {
  const [first = null] = shapes;
  if (!first || shapes.length === 1) return first;
  return shapes.every(({ type }) => type === first.type)
    ? { type: `Multi${first.type}`, coordinates: shapes.map(({ coordinates }) => coordinates) }
    : { type: "GeometryCollection", geometries: shapes };
}
