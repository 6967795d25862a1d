import type { GeoTIFFImage } from "geotiff";
import { cleanText, cut } from "../../base/text.ts";

/** What GDAL and ArcGIS record of a band. */
export interface Band {
  name: string | undefined;
  unit: string | undefined;
  /** A value is the stored number times this, plus `offset`. */
  scale: number;
  offset: number;
  /** The file says that its values are classes. */
  isThematic: boolean;
}

/** What a band's numbers stand for. */
export interface Meaning {
  isClassed: boolean;
  classNames: Record<number, string>;
}

export function isClassed(file: { bands: Band[]; palette?: string[] }, band: number): boolean {
  return Boolean(file.palette || file.bands[band]?.isThematic);
}

const MAX_NAME_LENGTH = 60;
const MAX_RIGHTS_LENGTH = 300;
const MAX_BANDS = 4096;

const textOf = (text: unknown, length = MAX_NAME_LENGTH) =>
  typeof text === "string" ? cut(cleanText(text).trim(), length) || undefined : undefined;

/** One band, and a second that says where it has data. After three, an "alpha" may be near-infrared. */
export function hasAlphaMask(image: GeoTIFFImage): boolean {
  return (
    image.getSamplesPerPixel() === 2 && Boolean(image.fileDirectory.getValue("ExtraSamples")?.[0])
  );
}

export async function bandsOf(image: GeoTIFFImage): Promise<Band[]> {
  const length = hasAlphaMask(image) ? 1 : image.getSamplesPerPixel();
  if (length > MAX_BANDS) throw new Error(`it has more than ${MAX_BANDS} bands`);
  const general = await image.getGDALMetadata();
  const bandOf = async (index: number): Promise<Band> => {
    const own = (await image.getGDALMetadata(index)) ?? {};
    const kinds = [own.LAYER_TYPE, own.RepresentationType, general?.DataType];
    return {
      name: textOf(own.DESCRIPTION),
      unit: textOf(own.UNITTYPE),
      scale: Number(own.SCALE ?? 1),
      offset: Number(own.OFFSET ?? 0),
      isThematic: kinds.some((kind) => /^thematic$/i.test(String(kind))),
    };
  };
  return Promise.all(Array.from({ length }, (_, index) => bandOf(index)));
}

export async function paletteOf({ fileDirectory }: GeoTIFFImage): Promise<string[] | undefined> {
  const map = await fileDirectory.loadValue("ColorMap");
  if (!map) return undefined;
  const length = map.length / 3;
  return Array.from(
    { length },
    (_, value) =>
      `#${Buffer.from([0, 1, 2].map((channel) => (map[channel * length + value] ?? 0) >> 8)).toString("hex")}`,
  );
}

export interface Rights {
  licence?: string;
  credit?: string;
}

export async function rightsOf(image: GeoTIFFImage): Promise<Rights> {
  const items = (await image.getGDALMetadata()) ?? {};
  const copyright = items.copyright ?? (await image.fileDirectory.loadValue("Copyright"));
  return {
    licence: textOf(items.license, MAX_RIGHTS_LENGTH),
    credit: textOf(copyright, MAX_RIGHTS_LENGTH),
  };
}

/** From a `legend` item with a value and its name on each line, as ESA WorldCover's files have. */
export async function classNamesOf(image: GeoTIFFImage): Promise<Record<number, string>> {
  const legend = String((await image.getGDALMetadata())?.legend ?? "");
  const lines = [...legend.matchAll(/^(\d+) +(\S.*)$/gm)];
  return Object.fromEntries(lines.map(([, value, name]) => [Number(value), textOf(name) ?? ""]));
}
