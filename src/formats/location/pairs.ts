import { wordsOf } from "../columns/names.ts";

export interface CoordinatePair {
  longitude: string;
  latitude: string;
}

const DEGREES = {
  x: /^(lon|lng|long|longitude?|longitudine|l(ä|ae)ngengrad|lengtegraad|längdegrad|lengdegrad|længdegrad|pituusaste|boylam|bujur|intptlong?|经度|経度|經度|경도|долгота|довгота)$/,
  y: /^(lat|latitude?|latitudine|breitengrad|breedtegraad|breddegrad|leveysaste|enlem|lintang|intptlat|纬度|緯度|위도|широта)$/,
};
/** In these languages the same words mean length and width. */
const LENGTHS = {
  x: /^(l(ä|ae)nge|lengte|längd|lengde|længde|pituus|d[łl]ugo[śs][ćc]|délka|dĺžka|hosszúság)$/,
  y: /^(breite|breedte|bredd|bredde|leveys|szeroko[śs][ćc]|šířka|šírka|szélesség)$/,
};
const GRID = {
  x: /^(x|xcoord|easting|rechtswert|ostwert)$/,
  y: /^(y|ycoord|northing|hochwert|nordwert)$/,
};
const GRID_QUALIFIER = /^(point|coord\p{L}*|koord\p{L}*|utm|m|ft|wgs|84| )*$/u;

/** The compass points, as a letter or a word. "O" is east in some languages and west in others. */
export const COMPASS = {
  north: "N|NORTH|NORTE|NORD|NOORD|С",
  south: "S|SOUTH|SUR|SUD|SÜD|SUL|Z|ZUID|Ю",
  east: "E|EAST|ESTE|EST|LESTE|L|OST|OOST|В",
  west: "W|WEST|OESTE|OUEST|OVEST|З",
};

export const WHOLE_DEGREES = /^(d|g|deg(ree)?s?|grad(o|os|i|us)?|graus?|degrés?)$/;
const SIDES = {
  x: new RegExp(`^(${COMPASS.east}|${COMPASS.west}|O|X|Y|N)$`, "i"),
  y: new RegExp(`^(${COMPASS.north}|${COMPASS.south}|X|Y|E)$`, "i"),
};

/** Columns whose names differ only in the axis, likeliest first. `sure` leaves out x and y. */
export function coordinatePairs(names: readonly string[], sure = false): CoordinatePair[] {
  const grid = sure ? [] : pairsOf(names, GRID).filter(({ rest }) => GRID_QUALIFIER.test(rest));
  return [...pairsOf(names, DEGREES), ...grid].map(({ longitude, latitude }) => ({
    longitude,
    latitude,
  }));
}

/** Pairs such as Breite and Länge, which are coordinates only if their values look so. */
export function lengthPairs(names: readonly string[]): CoordinatePair[] {
  return pairsOf(names, LENGTHS);
}

/** Which axis a name mentions first, if it has both: "lat_lon". */
export function orderIn(name: string): "lat-lon" | "lon-lat" | undefined {
  const text = name.toLowerCase();
  const [x, y] = [text.search(/lon|lng|\bx/), text.search(/lat|\by|(?<=\bx)y/)];
  return x < 0 || y < 0 ? undefined : x < y ? "lon-lat" : "lat-lon";
}

function pairsOf(names: readonly string[], axes: typeof DEGREES) {
  const along = (axis: "x" | "y") =>
    names.flatMap((name) => {
      const words = wordsOf(name);
      const rest = words.filter((word) => !axes[axis].test(word) && !SIDES[axis].test(word));
      return words.some((word) => axes[axis].test(word)) ? [{ name, rest: rest.join(" ") }] : [];
    });
  const ys = along("y");
  const rank = ({ rest }: { rest: string }) => (rest === "" ? 0 : WHOLE_DEGREES.test(rest) ? 1 : 2);
  return along("x")
    .sort((a, b) => rank(a) - rank(b))
    .flatMap(({ name, rest }) => {
      const y = ys.find((other) => other.rest === rest && other.name !== name);
      return y ? [{ longitude: name, latitude: y.name, rest }] : [];
    });
}
