/** Builds each built-in view, and the share page, into HTML that fetches nothing: dist/views/. */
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

async function write(name: string, entry: string, head = ""): Promise<void> {
  const options = { format: "esm", define, loader: { ".woff2": "dataurl" } } as const;
  const { script, style } = await bundle(entry, options);
  // esbuild escapes "</script". After "<!--", a parser would look for that end in the wrong place.
  const html = `${head}<style>${style}</style>
<body><script type="module">${script.replaceAll("<!--", "\\x3C!--")}</script></body>
`;
  await writeAtomically(packagePath(`dist/views/${name}.html`), (path) => writeFile(path, html));
}

for (const view of BUILT_IN_VIEWS) {
  const head = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Plumbline ${view}</title>
`;
  await write(view, `web/views/${view}.tsx`, head);
}
// The server writes a share's head, with its data.
await write("share", "web/share/page/main.tsx");
await write("share-plotly", "web/share/page/main-plotly.tsx");
