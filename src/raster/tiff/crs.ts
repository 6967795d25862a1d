import type { GeoTIFFImage } from "geotiff";

type GeoKeys = NonNullable<ReturnType<GeoTIFFImage["getGeoKeys"]>>;

export const DEGREES = "EPSG:4326";

const USER_DEFINED = 32767;
const GEOGRAPHIC_MODEL = 2;
/** WGS 84, NAD83 and ETRS89, which PROJ also takes for the same. */
const LIKE_WGS84 = [4326, 4979, 4269, 4258];
/** EPSG numbers a datum 2000 above its system of degrees. */
const DATUM_OFFSET = 2000;
const METRES_IN_UNIT: Record<number, number> = { 9001: 1, 9002: 0.3048, 9003: 1200 / 3937 };

/** By GeoTIFF's number for the method. */
const METHODS: Record<number, string> = {
  1: "tmerc",
  7: "merc",
  8: "lcc",
  9: "lcc",
  10: "laea",
  11: "aea",
  12: "aeqd",
  14: "stere",
  15: "stere",
  16: "sterea",
  17: "eqc",
  23: "robin",
  24: "sinu",
  28: "cea",
};
const [ONE_PARALLEL_LAMBERT, POLAR_STEREOGRAPHIC] = [9, 15];

const known = (code: number | undefined) => (code && code !== USER_DEFINED ? code : undefined);

/** A file's coordinate system: by its code, as Esri's text, or from its parameters. */
export function crsOf(keys: GeoKeys): string | undefined {
  const datum = known(keys.GeogGeodeticDatumGeoKey);
  const base = known(keys.GeographicTypeGeoKey) ?? (datum && datum - DATUM_OFFSET);
  const isProjected = keys.GTModelTypeGeoKey
    ? keys.GTModelTypeGeoKey !== GEOGRAPHIC_MODEL
    : keys.ProjectedCSTypeGeoKey || !keys.GeographicTypeGeoKey;
  if (!isProjected) return !base || LIKE_WGS84.includes(base) ? DEGREES : `EPSG:${base}`;
  if (known(keys.ProjectedCSTypeGeoKey)) return `EPSG:${keys.ProjectedCSTypeGeoKey}`;
  const citations = `${keys.PCSCitationGeoKey}|${keys.GTCitationGeoKey}`;
  const esri = /ESRI PE String = (PROJCS\[[^|]*\])/.exec(citations)?.[1];
  if (esri) return esri;
  const parts = [methodOf(keys), earthOf(keys, base), unitOf(keys)];
  return parts.includes(undefined) ? undefined : `${parts.join(" ")} +type=crs`;
}

function methodOf(keys: GeoKeys): string | undefined {
  const [, hemisphere, zone] = /^16([01])(\d\d)$/.exec(String(keys.ProjectionGeoKey)) ?? [];
  if (zone && Number(zone) <= 60) {
    return `+proj=utm +zone=${Number(zone)}${hemisphere === "1" ? " +south" : ""}`;
  }
  const method = keys.ProjCoordTransGeoKey;
  if (!METHODS[method]) return undefined;
  const latitude =
    keys.ProjNatOriginLatGeoKey ?? keys.ProjFalseOriginLatGeoKey ?? keys.ProjCenterLatGeoKey;
  const isPolar = method === POLAR_STEREOGRAPHIC;
  const metres = metresInUnit(keys) ?? 1;
  const parameters = {
    lat_0: isPolar ? Math.sign(latitude) * 90 : latitude,
    lon_0:
      keys.ProjStraightVertPoleLongGeoKey ??
      keys.ProjNatOriginLongGeoKey ??
      keys.ProjFalseOriginLongGeoKey ??
      keys.ProjCenterLongGeoKey,
    lat_1: method === ONE_PARALLEL_LAMBERT ? latitude : keys.ProjStdParallel1GeoKey,
    lat_2: keys.ProjStdParallel2GeoKey,
    lat_ts: isPolar ? latitude : keys.ProjStdParallel1GeoKey,
    k_0: keys.ProjScaleAtNatOriginGeoKey ?? keys.ProjScaleAtCenterGeoKey,
    x_0: (keys.ProjFalseEastingGeoKey ?? keys.ProjFalseOriginEastingGeoKey) * metres,
    y_0: (keys.ProjFalseNorthingGeoKey ?? keys.ProjFalseOriginNorthingGeoKey) * metres,
  };
  const given = Object.entries(parameters).filter(([, value]) => Number.isFinite(value));
  return [`+proj=${METHODS[method]}`, ...given.map(([name, value]) => `+${name}=${value}`)].join(
    " ",
  );
}

/** Undefined for a datum whose shift from WGS 84, often 100 m, the file does not give. */
function earthOf(keys: GeoKeys, base: number | undefined): string | undefined {
  if (base && LIKE_WGS84.includes(base)) return "+datum=WGS84";
  const {
    GeogSemiMajorAxisGeoKey: a,
    GeogInvFlatteningGeoKey: rf,
    GeogTOWGS84GeoKey: shift,
  } = keys;
  if (!Number.isFinite(a) || keys.GeogPrimeMeridianLongGeoKey || (base && !shift)) return undefined;
  const shape = rf ? `+rf=${Number(rf)}` : `+b=${Number(keys.GeogSemiMinorAxisGeoKey ?? a)}`;
  return `+a=${a} ${shape}${shift ? ` +towgs84=${Array.from(shift, Number)}` : ""}`;
}

function metresInUnit(keys: GeoKeys): number | undefined {
  return METRES_IN_UNIT[keys.ProjLinearUnitsGeoKey ?? 9001] ?? keys.ProjLinearUnitSizeGeoKey;
}

function unitOf(keys: GeoKeys): string | undefined {
  const metres = metresInUnit(keys);
  return Number.isFinite(metres) ? `+to_meter=${metres}` : undefined;
}
