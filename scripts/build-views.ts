/** Builds each built-in view into one HTML file that fetches nothing: dist/views/<view>.html. */
import { writeFile } from "node:fs/promises";
import { type BuildOptions, build } from "esbuild";
import { writeAtomically } from "../src/base/files.ts";
import { packagePath } from "../src/base/package.ts";
import { countryOutlines, naturalEarthTowns } from "../src/sources/gazetteer/packages.ts";
import { BUILT_IN_VIEWS } from "../src/wire/views.ts";

const MIN_TOWN = 200_000;

async function bundle(entry: string, options: BuildOptions = {}) {
  const { outputFiles = [] } = await build({
    entryPoints: [packagePath(entry)],
    outdir: "out",
    write: false,
    bundle: true,
    minify: true,
    logLevel: "error",
    // Zod would try `eval` first, which a host's policy reports as a violation.
    banner: { js: "globalThis.__zod_globalConfig = { jitless: true };" },
    ...options,
  });
  const text = (ending: string) =>
    outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
  return { script: text(".js"), style: text(".css") };
}

/** To a hundredth of a degree, which is as true as these outlines are. */
function outlines(): string {
  const collect = (features: object[]) => ({
    type: "FeatureCollection",
    features: features.map((feature) => ({ type: "Feature", ...feature })),
  });
  const countries = countryOutlines().map(({ name, geometry }) => ({
    properties: { name },
    geometry,
  }));
  const towns = naturalEarthTowns()
    .filter(({ pop }) => pop >= MIN_TOWN)
    .map(({ city, pop, lng, lat }) => ({
      properties: { name: city, population: pop },
      geometry: { type: "Point", coordinates: [lng, lat] },
    }));
  return JSON.stringify({ countries: collect(countries), towns: collect(towns) }, (_key, item) =>
    typeof item === "number" ? Number(item.toFixed(2)) : item,
  );
}

const worker = await bundle("node_modules/maplibre-gl/dist/maplibre-gl-worker.mjs", {
  format: "iife",
});
const define = { MAP_WORKER: JSON.stringify(worker.script), OUTLINES: JSON.stringify(outlines()) };

for (const view of BUILT_IN_VIEWS) {
  const { script, style } = await bundle(`web/views/${view}.tsx`, { format: "esm", define });
  // esbuild escapes "</script". After "<!--", a parser would look for that end in the wrong place.
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Plumbline ${view}</title>
<style>${style}</style>
<body><script type="module">${script.replaceAll("<!--", "\\x3C!--")}</script></body>
</html>`;
  await writeAtomically(packagePath(`dist/views/${view}.html`), (path) => writeFile(path, html));
}
