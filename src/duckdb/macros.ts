import { polygonsIn } from "./mend.ts";

const MAX_CELLS = 500_000;
const QUARTER_CIRCLE_SEGMENTS = 32;

export const MACRO_NAMES =
  /\b(distance_m|within_m|area_m2|length_m|buffer_m|square_grid|hex_grid|nearest)\b/i;

/** For a tool's description. */
export const MACRO_SIGNATURES =
  "distance_m(a,b), within_m(a,b,m), area_m2(g), length_m(g), buffer_m(g,m); FROM square_grid(g,m) or hex_grid(g,m) gives cell_id, geometry; FROM nearest(table_a,table_b,k) gives a's columns, b's as nearest_*, distance_m";

/** SQL has no `let`, and a macro repeats its argument wherever it is named. This works it out once. */
function bind(name: string, value: string, body: string): string {
  return `list_transform([${value}], lambda ${name}: ${body})[1]`;
}

/** Metres in one degree on WGS 84, and shapes moved to and from a plane that is true near `origin`. */
const PLANES = `
CREATE MACRO _east_m(latitude) AS
  111319.4908 * greatest(cos(radians(latitude)), 1e-9) / sqrt(1 - 0.00669438 * sin(radians(latitude)) ** 2);
CREATE MACRO _north_m(latitude) AS 110574.2758 / (1 - 0.00669438 * sin(radians(latitude)) ** 2) ** 1.5;
CREATE MACRO _stretch(g, east, north) AS ST_Affine(g, east, 0, 0, north, 0, 0);
CREATE MACRO _shift(g, east) AS ST_Affine(g, 1, 0, 0, 1, east, 0);
CREATE MACRO _plane(projection, origin) AS printf('+proj=%s +lat_0=%.9f +datum=WGS84', projection, ST_Y(origin));
CREATE MACRO _to_plane(g, projection, origin) AS
  ST_Transform(_shift(g, -ST_X(origin)), '+proj=longlat +datum=WGS84', _plane(projection, origin));
CREATE MACRO _from_plane(g, projection, origin) AS
  _shift(ST_Transform(g, _plane(projection, origin), '+proj=longlat +datum=WGS84'), ST_X(origin));
CREATE MACRO _split_at_date_line(g) AS ${bind(
  "_whole",
  "g",
  `CASE WHEN ST_XMin(_whole) >= -180 AND ST_XMax(_whole) <= 180 OR ST_IsEmpty(_whole) THEN _whole
   ELSE ST_Intersection(
     ST_Union(_whole, ST_Union(_shift(_whole, -360), _shift(_whole, 360))), ST_MakeEnvelope(-180, -90, 180, 90)) END`,
)};
CREATE MACRO _polemost(g) AS greatest(abs(ST_YMin(g)), abs(ST_YMax(g)));`;

/** The nearest points in degrees are not the nearest on the ground, so longitudes are shrunk first. */
const DISTANCE = `
CREATE MACRO _geodesic(a, b) AS
  ST_Distance_Spheroid(ST_Point2D(ST_X(a), ST_Y(a)), ST_Point2D(ST_X(b), ST_Y(b)));
CREATE MACRO _gap(a, b) AS ${bind(
  "_pair",
  "{one: a, other: b}",
  bind(
    "_latitude",
    "ST_Y(ST_Centroid(ST_ShortestLine(_pair.one, _pair.other)))",
    bind(
      "_shrink",
      "_east_m(_latitude) / _north_m(_latitude)",
      `ST_Length_Spheroid(_stretch(
         ST_ShortestLine(_stretch(_pair.one, _shrink, 1), _stretch(_pair.other, _shrink, 1)), 1 / _shrink, 1))`,
    ),
  ),
)};
CREATE MACRO distance_m(a, b) AS CASE
  WHEN ST_IsEmpty(a) OR ST_IsEmpty(b) THEN NULL
  WHEN ST_GeometryType(a) = 'POINT' AND ST_GeometryType(b) = 'POINT' THEN _geodesic(a, b)
  WHEN ST_Intersects(a, b) THEN 0
  ELSE _gap(a, b) END;
CREATE MACRO _reach(g, metres) AS ${bind(
  "_near",
  "{shape: g, north: metres / 110500}",
  bind(
    "_east",
    "_near.north / cos(radians(least(_polemost(_near.shape) + _near.north, 89.999)))",
    `ST_MakeEnvelope(
       if(ST_XMax(_near.shape) + _east > 180, -180, ST_XMin(_near.shape) - _east), ST_YMin(_near.shape) - _near.north,
       if(ST_XMin(_near.shape) - _east < -180, 180, ST_XMax(_near.shape) + _east), ST_YMax(_near.shape) + _near.north)`,
  ),
)};
CREATE MACRO within_m(a, b, metres) AS ST_Intersects(_reach(a, metres), b) AND distance_m(a, b) <= metres;`;

const SIZE = `
CREATE MACRO area_m2(g) AS ST_Area_Spheroid(g);
CREATE MACRO length_m(g) AS ST_Length_Spheroid(g) + ST_Perimeter_Spheroid(g);`;

/**
 * A shape's points and outlines, in stretches short enough for one plane to be true along each. Edges
 * are straight in degrees, and gain corners so that they stay so on that plane.
 */
const STRETCHES = `
CREATE MACRO _parts(g) AS [_part.geom FOR _part IN ST_Dump(g) IF NOT ST_IsEmpty(_part.geom)];
CREATE MACRO _densify(line, longest) AS ${bind(
  "_corners",
  "_parts(ST_Points(line))",
  `ST_MakeLine(list_append(flatten([
     [ST_Point(_edge.x + _edge.dx * _step / _edge.steps, _edge.y + _edge.dy * _step / _edge.steps) FOR _step IN range(_edge.steps)]
     FOR _edge IN [{
       x: ST_X(_ends[1]), y: ST_Y(_ends[1]), dx: ST_X(_ends[2]) - ST_X(_ends[1]), dy: ST_Y(_ends[2]) - ST_Y(_ends[1]),
       steps: floor(ST_Distance(_ends[1], _ends[2]) / longest)::BIGINT + 1} FOR _ends IN list_zip(_corners, _corners[2:], true)]
   ]), _corners[-1]))`,
)};
CREATE MACRO _in_stretches(line) AS ${bind(
  "_long",
  "{whole: line, pieces: floor(ST_Length(line) / 2)::BIGINT + 1}",
  "[ST_LineSubstring(_long.whole, _nth / _long.pieces, (_nth + 1) / _long.pieces) FOR _nth IN range(_long.pieces)]",
)};
CREATE MACRO _stretches(g, longest) AS flatten([
  CASE WHEN ST_Dimension(_path) = 0 THEN [_path] ELSE ${bind("_dense", "_densify(_path, longest)", "_in_stretches(_dense)")} END
  FOR _path IN flatten([if(ST_Dimension(_simple) = 2, _parts(ST_Boundary(_simple)), [_simple]) FOR _simple IN _parts(ST_Force2D(g))])]);
CREATE MACRO _buffer_nearby(g, origin, metres) AS
  _from_plane(ST_Buffer(_to_plane(g, 'aeqd', origin), metres, ${QUARTER_CIRCLE_SEGMENTS}), 'aeqd', origin);`;

/** Setting up a projection costs a millisecond a row. Where stretching is true to 0.1%, it will do. */
const BUFFER = `
CREATE MACRO buffer_m(g, metres) AS _split_at_date_line(${bind(
  "_job",
  "{shape: g, radius: metres::DOUBLE, origin: ST_PointOnSurface(g), north: abs(metres) / 110500}",
  `CASE
   WHEN _job.shape IS NULL OR _job.radius IS NULL THEN NULL
   WHEN _job.radius = 0 OR ST_IsEmpty(_job.shape) THEN _job.shape
   WHEN _job.radius > 0 AND _polemost(_job.shape) + _job.north >= 90
     THEN error('buffer_m cannot reach a pole. Filter with within_m instead.')
   WHEN radians(ST_YMax(_job.shape) - ST_YMin(_job.shape) + _job.north) * greatest(tan(radians(_polemost(_job.shape))), 0.2) < 0.001
     THEN _stretch(
       ST_Buffer(_stretch(_job.shape, _east_m(ST_Y(_job.origin)), _north_m(ST_Y(_job.origin))), _job.radius, ${QUARTER_CIRCLE_SEGMENTS}),
       1 / _east_m(ST_Y(_job.origin)), 1 / _north_m(ST_Y(_job.origin)))
   WHEN ST_GeometryType(_job.shape) = 'POINT' THEN _buffer_nearby(_job.shape, _job.shape, _job.radius)
   ELSE ${bind(
     "_edges",
     `list_aggregate([_buffer_nearby(_piece, ST_PointOnSurface(_piece), abs(_job.radius))
        FOR _piece IN _stretches(_job.shape, greatest(sqrt(abs(_job.radius)) / 1500, 0.002))], 'ST_Union_Agg')`,
     bind(
       "_inside",
       polygonsIn("_job.shape"),
       "if(_job.radius > 0, ST_Union(_inside, _edges), ST_Difference(_inside, _edges))",
     ),
   )} END`,
)});`;

interface Lattice {
  /** Between columns and between rows, in cell sizes. */
  step: [number, number];
  /** Corners as whole numbers of `unit`, so that neighbours share them exactly. */
  corners: string;
  unit: [number, number];
}

const SQUARES: Lattice = {
  step: [1, 1],
  unit: [1, 1],
  corners: "[[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1], [i, j]]",
};

const HEXAGONS: Lattice = {
  step: [1, Math.sqrt(3) / 2],
  unit: [1 / 2, Math.sqrt(3) / 6],
  corners: `[[2 * i + (j & 1) + c[1], 3 * j + c[2]]
    FOR c IN [[0, -2], [1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1], [0, -2]]]`,
};

/** Whole cells on an equal-area plane. They are projected back as one collection, in one call. */
function grid(name: string, { step, unit, corners }: Lattice): string {
  const indexes = (axis: "X" | "Y", spacing: number) =>
    `range(floor(ST_${axis}Min(_flat) / _size / ${spacing})::BIGINT - 1, ceil(ST_${axis}Max(_flat) / _size / ${spacing})::BIGINT + 1)`;
  return `
CREATE MACRO ${name}(area, metres) AS TABLE
  WITH _given AS (SELECT area AS _area, metres::DOUBLE AS _size),
  _placed AS MATERIALIZED (
    SELECT ST_PointOnSurface(_area) AS _origin, _to_plane(_area, 'laea', _origin) AS _flat, _size FROM _given),
  _sized AS (
    SELECT ${indexes("X", step[0])} AS _columns, ${indexes("Y", step[1])} AS _rows, _size FROM _placed
    WHERE CASE
      WHEN _size <= 0 THEN error('${name} needs a cell size in metres, above 0.')
      WHEN ST_Dimension(_flat) = 0 THEN error('${name} needs an area, not a point. Use a boundary, or buffer_m.')
      WHEN ((ST_XMax(_flat) - ST_XMin(_flat)) / _size + 1) * ((ST_YMax(_flat) - ST_YMin(_flat)) / _size + 1) > ${MAX_CELLS}
        THEN error('That grid would pass ${MAX_CELLS.toLocaleString("en-US")} cells. Use larger cells or a smaller area.')
      ELSE true END),
  _cells AS (
    SELECT i, j, ST_MakePolygon(ST_MakeLine(
      [ST_Point(p[1] * _size * ${unit[0]}::DOUBLE, p[2] * _size * ${unit[1]}::DOUBLE) FOR p IN ${corners}])) AS _cell
    FROM (SELECT unnest(_columns) AS i, j, _size FROM (SELECT unnest(_rows) AS j, _columns, _size FROM _sized))),
  _kept AS (
    SELECT ST_Collect(list(_cell ORDER BY j DESC, i)) AS _all FROM _cells JOIN _placed ON ST_Intersects(_flat, _cell)),
  _parts AS (SELECT unnest(ST_Dump(_from_plane(_all, 'laea', _origin))) AS _part FROM _kept, _placed)
  SELECT _part.path[1] AS cell_id, _split_at_date_line(_part.geom) AS geometry FROM _parts;`;
}

/** Measures in true metres for shapes in longitude and latitude. Needs the spatial extension. */
export const METRE_MACROS = [
  PLANES,
  DISTANCE,
  SIZE,
  STRETCHES,
  BUFFER,
  grid("square_grid", SQUARES),
  grid("hex_grid", HEXAGONS),
].join("\n");
