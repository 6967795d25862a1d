import { pointAlong, STRIDE, type Streets } from "./streets.ts";

/** Part of an edge, in metres along it. It runs backward if `to` is less than `from`. */
export type Stretch = [edge: number, from: number, to: number];

/** A way through the streets: part of an edge, whole links, and part of another edge. */
export interface Route {
  first: Stretch;
  links: number[];
  last: Stretch;
}

const WKB_HEADER_BYTES = 9;
const WKB_LINE = 2;

export function reversed({ first, links, last }: Route): Route {
  const turn = ([edge, from, to]: Stretch): Stretch => [edge, to, from];
  return { first: turn(last), links: links.map((link) => link ^ 1).reverse(), last: turn(first) };
}

export function lengthOf({ meters }: Streets, { first, links, last }: Route): number {
  const ends = Math.abs(first[2] - first[1]) + Math.abs(last[2] - last[1]);
  return links.reduce((sum, link) => sum + (meters[link >> 1] ?? 0), ends);
}

/** Gives a writer of routes as WKB. A matrix has millions of corners, so none becomes an object. */
export function routeWriter(streets: Streets): (route: Route) => Uint8Array {
  const { firstCorner, corners, meters } = streets;
  let line = new Float64Array(1024);
  let size = 0;

  function add(longitude = 0, latitude = 0): void {
    if (size === line.length) {
      const larger = new Float64Array(2 * size);
      larger.set(line);
      line = larger;
    }
    line[size++] = longitude;
    line[size++] = latitude;
  }

  /** The corners after `from`, up to and including any at `to`. */
  function addCorners(edge: number, from: number, to: number): void {
    const [first, last] = [firstCorner[edge] ?? 0, (firstCorner[edge + 1] ?? 0) - STRIDE];
    const sign = to < from ? -1 : 1;
    for (let at = sign > 0 ? first : last; at >= first && at <= last; at += sign * STRIDE) {
      const along = corners[at + 2] ?? 0;
      if (sign * (along - from) > 0 && sign * (to - along) >= 0) add(corners[at], corners[at + 1]);
    }
  }

  return ({ first, links, last }) => {
    size = 0;
    add(...pointAlong(streets, first[0], first[1]));
    addCorners(...first);
    for (const link of links) {
      const length = meters[link >> 1] ?? 0;
      addCorners(link >> 1, link & 1 ? length : 0, link & 1 ? 0 : length);
    }
    addCorners(...last);
    add(...pointAlong(streets, last[0], last[2]));

    const wkb = Buffer.allocUnsafe(WKB_HEADER_BYTES + 8 * size);
    wkb.writeUInt8(1);
    wkb.writeUInt32LE(WKB_LINE, 1);
    wkb.writeUInt32LE(size / 2, 5);
    wkb.set(new Uint8Array(line.buffer, 0, 8 * size), WKB_HEADER_BYTES);
    return wkb;
  };
}
