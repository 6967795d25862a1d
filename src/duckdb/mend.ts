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
