import { cleanText, cut } from "../../base/text.ts";

/** Tidy, and unique whatever their letter case, as SQL needs. */
export function columnNames(given: readonly string[], reserved: readonly string[] = []): string[] {
  // DuckDB numbers a stored table's rows under this name.
  const taken = new Set(["file_row_number", ...reserved]);
  return given.map((text, index) => {
    const tidy = cleanText(text).normalize().replace(/\s+/g, " ").trim();
    const stem = cut(tidy, 200) || `column_${index + 1}`;
    let name = stem;
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${stem}_${number}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** "pickupLat (°)" gives `pickup`, `lat`. */
function wordsOf(name: string): string[] {
  const spaced = name.normalize("NFKC").replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ");
  return spaced.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];
}

const CODE =
  /fips?$|fp$|^geoid|^zip(code)?$|^zcta$|^post(al)?code$|^(code|plz|insee|tract|tel)$|phone$/;
const MEASURE = /^(count|total|area|pop|population|rate|share|lines|n)$/;

/** Digits under such a name are a code, even when none starts with a zero. */
export function namesCode(name: string): boolean {
  const words = wordsOf(name);
  return words.some((word) => CODE.test(word)) && !words.some((word) => MEASURE.test(word));
}

export function namesDate(name: string): boolean {
  return wordsOf(name).some((word) => /^(date|datum|fecha)$/.test(word));
}

const DEGREES = {
  x: /^(lon|lng|long|longitude?|longitudine|längengrad|laengengrad|intptlong?|经度|経度|долгота)$/,
  y: /^(lat|latitude?|latitudine|breitengrad|intptlat|纬度|緯度|широта)$/,
};
const GRID = { x: /^(x|xcoord|easting)$/, y: /^(y|ycoord|northing)$/ };
const GRID_QUALIFIER = /^(point|coord|coordinate|utm|m|ft|wgs|84| )*$/;

export interface CoordinatePair {
  longitude: string;
  latitude: string;
}

/** Columns whose names differ only in the axis, likeliest first. */
export function coordinatePairs(names: readonly string[]): CoordinatePair[] {
  const along = (axis: RegExp) =>
    names.flatMap((name) => {
      const words = wordsOf(name);
      const rest = words.filter((word) => !axis.test(word) && !/^[nexy]$/.test(word));
      return words.some((word) => axis.test(word)) ? [{ name, rest: rest.join(" ") }] : [];
    });
  const pairs = (axes: typeof DEGREES) => {
    const ys = along(axes.y);
    return along(axes.x)
      .flatMap(({ name, rest }) => {
        const y = ys.find((other) => other.rest === rest && other.name !== name);
        return y ? [{ longitude: name, latitude: y.name, rest }] : [];
      })
      .sort((a, b) => Number(a.rest !== "") - Number(b.rest !== ""));
  };
  const grid = pairs(GRID).filter(({ rest }) => GRID_QUALIFIER.test(rest));
  return [...pairs(DEGREES), ...grid].map(({ longitude, latitude }) => ({ longitude, latitude }));
}
