export { writePackageFile } from "../geopackage/file.ts";
export { drawChart } from "../image/chart.ts";
