import sharp from "sharp";
import type { ImageFacts } from "../wire/images.ts";
import type { Frame } from "./frame.ts";

export interface Encoded {
  data: Buffer;
  mediaType: ImageFacts["mediaType"];
}

/** JPEG for a photograph with no gaps, and PNG for anything else. */
export async function encodeColours(
  colours: Int32Array,
  { width, height }: Frame,
  isPhotograph: boolean,
): Promise<Encoded> {
  const image = sharp(new Uint8Array(colours.buffer), { raw: { width, height, channels: 4 } });
  return isPhotograph && !colours.includes(0)
    ? { data: await image.jpeg({ quality: 90 }).toBuffer(), mediaType: "image/jpeg" }
    : { data: await image.png({ adaptiveFiltering: true }).toBuffer(), mediaType: "image/png" };
}
