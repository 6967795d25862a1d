export { findGaps } from "./canvas.ts";
export { paintTile } from "./decode.ts";
export { render } from "./render.ts";
export { maskOf } from "./shapes.ts";
export { paintFile } from "./tiff-colours.ts";
