import { hosted } from "./host.ts";
import { measureShapes } from "./zonal/measure.ts";

export { findGaps } from "./canvas.ts";
export { paintTile } from "./paint-tile.ts";
export { render } from "./render.ts";
export { maskOf } from "./shapes.ts";
export { paintFile } from "./tiff-colours.ts";
export { writeColumns } from "./zonal/columns.ts";
export const measure = hosted(measureShapes);
