import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

/** These start browsers or whole processes, or read large data, and take far longer than the rest. */
const END_TO_END = [
  "tests/{e2e,cli,faults,eval}/**/*.test.ts",
  "tests/report/bundle.test.ts",
  "tests/mcp/server/views.test.ts",
  "tests/geoui/bridge.test.ts",
  "tests/upgrades/recipes.test.ts",
  "tests/toolsets/analyst/files/join-{kinds,table}.test.ts",
  "tests/toolsets/analyst/statistics/{fetch-statistics,spatial}.test.ts",
  "tests/toolsets/analyst/travel/travel.test.ts",
  "tests/toolsets/imagery/{reading,real-rasters}.test.ts",
  "tests/sources/overture/{remote,schemas}.test.ts",
  "tests/sources/links/{arcgis,arcgis-pages,services}.test.ts",
  "tests/duckdb/{extensions,near}.test.ts",
  "tests/formats/spatial.test.ts",
  "tests/toolsets/analyst/ground/measure-raster.test.ts",
  "tests/state/{library,storage}.test.ts",
  "tests/http/shares.test.ts",
  "tests/replay/next-month.test.ts",
  "tests/agent/checkpoints.test.ts",
];

/** `npm test` has just built the package, which loads faster than its source, above all in workers. */
const BUILT = { find: /^(?:\.\.\/)+src\/(.+)\.ts$/, replacement: resolve("dist/$1.js") };

export default defineConfig({
  test: {
    alias: process.env.npm_lifecycle_event?.startsWith("test") ? [BUILT] : [],
    server: { deps: { external: [/\/dist\//] } },
    projects: [
      {
        extends: true,
        test: { name: "core", include: ["tests/**/*.test.{ts,tsx}"], exclude: END_TO_END },
      },
      { extends: true, test: { name: "end-to-end", include: END_TO_END } },
    ],
    env: { OFFLINE: "1" },
    // No test mocks a module, so files can share them: importing is most of a short file's time.
    isolate: false,
    execArgv: [
      // Optimising PGlite's WebAssembly takes longer than most tests use it for.
      "--no-wasm-tier-up",
      "--no-wasm-dynamic-tiering",
      // For the toolsets that tests write, which the package imports by itself.
      "--import=tsx",
    ],
    maxWorkers: Math.min(availableParallelism(), 4),
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
