import { count } from "../base/text.ts";
import { child, childText, descendants, eachElement, type XmlElement } from "../base/xml.ts";
import { decode } from "./reading/decode.ts";
import { Features } from "./reading/features.ts";
import type { ParseJob } from "./reading/stage.ts";
import type { Table } from "./reading/table.ts";

const NOT_DATA = ["GroundOverlay", "ScreenOverlay", "PhotoOverlay", "NetworkLink"];

interface Shape {
  type: string;
  coordinates?: unknown;
  geometries?: Shape[];
}

/** Every placemark is a row, whatever its folder. GDAL's reader drops their ExtendedData. */
export async function parseKml(job: ParseJob): Promise<Table[]> {
  const features = new Features(job, { typed: false });
  const skipped = new Map<string, number>();
  const source = { file: job.file, encoding: job.reading.encoding };
  const { chunks } = decode(source.file, source.encoding);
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
  return tuples.split(" ").map((tuple) => tuple.split(","));
}

function combined(shapes: Shape[]): Shape | null {
  const [first = null] = shapes;
  if (!first || shapes.length === 1) return first;
  return shapes.every(({ type }) => type === first.type)
    ? { type: `Multi${first.type}`, coordinates: shapes.map(({ coordinates }) => coordinates) }
    : { type: "GeometryCollection", geometries: shapes };
}
