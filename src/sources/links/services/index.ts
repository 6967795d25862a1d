import type { Service } from "../service.ts";
import { arcgis } from "./arcgis/index.ts";

/** In the order in which they are tried. */
export const SERVICES: Service[] = [arcgis];
