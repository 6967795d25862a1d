import type { Service } from "../service.ts";
import { arcgis } from "./arcgis/index.ts";
import { arcgisHub } from "./arcgis-hub.ts";
import { arcgisItem } from "./arcgis-item.ts";
import { ckan } from "./ckan.ts";
import { googleSheets } from "./google-sheets.ts";
import { ogcFeatures } from "./ogc-features/index.ts";
import { geoParquet } from "./parquet/index.ts";
import { s3 } from "./s3.ts";
import { socrata } from "./socrata/index.ts";
import { wfs } from "./wfs/index.ts";

/** In the order in which they are tried: those whose addresses are the most telling come first. */
export const SERVICES: Service[] = [
  s3,
  wfs,
  arcgis,
  arcgisItem,
  googleSheets,
  geoParquet,
  ogcFeatures,
  ckan,
  arcgisHub,
  socrata,
];
