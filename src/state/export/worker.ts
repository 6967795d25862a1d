export { drawChart } from "./chart-picture.ts";
export { writePackageFile } from "./geopackage-file.ts";
