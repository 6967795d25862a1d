const ECCENTRICITY_SQUARED = 0.006_694_379_990_14;
/** Gauss's two points along an edge. */
const SAMPLES = [0.5 - Math.sqrt(3) / 6, 0.5 + Math.sqrt(3) / 6];

/**
 * SQL for a number in proportion to a shape's area on WGS 84. Edges are straight in degrees, as they
 * are when shapes are cut, so pieces add up to their whole. With `ST_Area_Spheroid`, whose edges are
 * geodesics, a cut moves the edge that it crosses.
 */
export function trueArea(shape: string): string {
  const sines = SAMPLES.map(
    (along) => `sin(radians(ST_Y(_edge[1].geom) * ${1 - along} + ST_Y(_edge[2].geom) * ${along}))`,
  );
  const e2 = `${ECCENTRICITY_SQUARED} * _sine * _sine`;
  const toEquator = `_sine * (1 + ${e2} * (2 / 3 + ${e2} * (3 / 5 + ${e2} * 4 / 7)))`;
  const strips = `[(ST_X(_edge[2].geom) - ST_X(_edge[1].geom)) * list_sum([${toEquator} FOR _sine IN [${sines}]])
    FOR _edge IN list_zip(_corners, _corners[2:], true)]`;
  return `list_sum([
    list_sum([abs(list_sum(${strips})) * if(_nth = 1, 1, -1)
      FOR _corners, _nth IN [ST_Dump(ST_Points(_ring.geom)) FOR _ring IN ST_Dump(ST_Boundary(_polygon.geom))]])
    FOR _polygon IN ST_Dump(${shape})])`;
}
