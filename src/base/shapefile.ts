const PART = /^(.+?)\.(shp|shx|dbf|prj|cpg|sbn|sbx|qix|qmd|shp\.xml)$/i;

/** Which shapefile a file is part of, going by its name, and which part. */
export function shapefilePart(name: string): { stem: string; ending: string } | undefined {
  const [, stem, ending] = PART.exec(name) ?? [];
  return stem && ending ? { stem, ending: ending.toLowerCase() } : undefined;
}

export function sameShapefile(name: string, other: string): boolean {
  const stem = shapefilePart(name)?.stem.toLowerCase();
  return stem !== undefined && stem === shapefilePart(other)?.stem.toLowerCase();
}
