/**
 * SQL for the ground that a shape's polygons cover, as one valid shape. Each is mended alone, since
 * `ST_MakeValid` of them all would make a hole wherever two overlap.
 */
export const polygonsIn = (shape: string) => `CASE
  WHEN ST_IsEmpty(${shape}) OR (ST_GeometryType(${shape}) <> 'GEOMETRYCOLLECTION' AND ST_IsValid(${shape}))
    THEN ST_CollectionExtract(${shape}, 3)
  ELSE ST_CollectionExtract(list_aggregate(
    [ST_CollectionExtract(ST_MakeValid(_polygon.geom), 3) FOR _polygon IN ST_Dump(${shape})], 'ST_Union_Agg'), 3)
  END`;

/** Areas that differ by less than this share differ by rounding. */
const ROUNDING = 1e-9;

const differInArea = (a: string, b: string) =>
  `abs(ST_Area(${a}) - ST_Area(${b})) > ${ROUNDING} * ST_Area(${b})`;

/** SQL for whether a shape is invalid. A collection passes for valid even if its polygons overlap. */
export const needsMending = (shape: string) => `CASE
  WHEN NOT ST_IsValid(${shape}) THEN true
  WHEN ST_GeometryType(${shape}) = 'GEOMETRYCOLLECTION' THEN ${differInArea(shape, polygonsIn(shape))}
  ELSE false END`;

/** Mending and cutting can leave stray lines beside a polygon. This is `changed` without them. */
export const ofSameKind = (changed: string, shape: string) =>
  `if(ST_GeometryType(${shape}) = 'GEOMETRYCOLLECTION' OR ST_GeometryType(${changed}) <> 'GEOMETRYCOLLECTION',
     ${changed}, ST_CollectionExtract(${changed}, ST_Dimension(${shape}) + 1))`;

/**
 * SQL for a shape made valid, with its overlapping parts united. Where `ST_MakeValid` covers the
 * right ground its result stands, since recipes have recorded its corners.
 */
export function mended(shape: string): string {
  const whole = ofSameKind(`ST_MakeValid(${shape})`, shape);
  const withOthers = `ST_Collect(list_prepend(_ways.united,
    [ST_MakeValid(_other.geom) FOR _other IN ST_Dump(${shape}) IF ST_Dimension(_other.geom) < 2]))`;
  return `CASE
    WHEN NOT ${needsMending(shape)} THEN ${shape}
    WHEN ST_GeometryType(${shape}) NOT IN ('MULTIPOLYGON', 'GEOMETRYCOLLECTION') THEN ${whole}
    ELSE [CASE
      WHEN NOT ${differInArea("_ways.whole", "_ways.united")} THEN _ways.whole
      WHEN ST_GeometryType(${shape}) = 'MULTIPOLYGON' THEN _ways.united
      ELSE ${withOthers} END
      FOR _ways IN [{whole: ${whole}, united: ${polygonsIn(shape)}}]][1] END`;
}
