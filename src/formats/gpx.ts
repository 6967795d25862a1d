import { childText, eachElement, type XmlElement } from "../base/xml.ts";
import { decode } from "./reading/decode.ts";
import { Features } from "./reading/features.ts";
import type { TextJob } from "./reading/stage.ts";
import type { Table } from "./reading/table.ts";

type Position = (string | undefined)[];

/** Waypoints, tracks and routes are layers, and so are a track's points, which hold its times. */
export async function parseGpx(job: TextJob): Promise<Table[]> {
  const layer = () => new Features(job.folder, { typed: false });
  const layers = { waypoints: layer(), tracks: layer(), routes: layer(), track_points: layer() };
  let line: Position[] = [];
  let lines: Position[][] = [];
  const endLine = () => {
    if (line.length > 1) lines.push(line);
    line = [];
  };

  const names = ["wpt", "trk", "trkseg", "trkpt", "rte", "rtept"];
  await eachElement(decode(job.file, job.encoding), names, (element, ancestors) => {
    const coordinates = [element.attributes.lon, element.attributes.lat];
    const point = { type: "Point", coordinates };
    switch (element.name) {
      case "wpt":
        return layers.waypoints.add(fieldsOf(element), point);
      case "trkpt": {
        const track = {
          track: layers.tracks.rows + 1,
          track_name: childText(ancestors.at(-2), "name"),
        };
        layers.track_points.add({ ...track, ...fieldsOf(element) }, point);
        return void line.push(coordinates);
      }
      case "rtept":
        return void line.push(coordinates);
      case "trkseg":
        return endLine();
      default: {
        endLine();
        const [kind, features] =
          element.name === "trk" ? ["track", layers.tracks] : ["route", layers.routes];
        const shape = lines.length ? { type: "MultiLineString", coordinates: lines } : null;
        features.add({ [kind]: features.rows + 1, ...fieldsOf(element) }, shape);
        lines = [];
      }
    }
  });
  return Object.entries(layers).flatMap(([part, features]) =>
    features.rows ? [features.finish(part)] : [],
  );
}

/** Every element that holds only text, a device's extensions included. */
function fieldsOf({ children }: XmlElement): Record<string, string> {
  return Object.fromEntries(
    children.flatMap((field) => {
      if (field.children.length) return Object.entries(fieldsOf(field));
      return field.text.trim() ? [[field.name, field.text.trim()]] : [];
    }),
  );
}
