import { describeBands } from "./describe.ts";
import { hosted } from "./host.ts";
import { drawRaster } from "./picture/draw.ts";
import { measureShapes } from "./zonal/measure.ts";

export { findGaps } from "./canvas.ts";
export { paintTile } from "./paint-tile.ts";
export { render } from "./render.ts";
export { maskOf } from "./shapes.ts";
export { writeColumns } from "./zonal/columns.ts";
export { stationsAlong } from "./zonal/profile.ts";

export const describe = hosted(describeBands);
export const draw = hosted(drawRaster);
export const measure = hosted(measureShapes);
