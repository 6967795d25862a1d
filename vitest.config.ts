import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** These start browsers or whole processes, and take twice as long as all the others together. */
const END_TO_END = [
  "tests/{e2e,cli,faults,eval}/**/*.test.ts",
  "tests/mcp/views.test.ts",
  "tests/geoui/bridge.test.ts",
];

export default defineConfig({
  test: {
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
    // Optimising PGlite's WebAssembly takes longer than most tests use it for.
    execArgv: ["--no-wasm-tier-up", "--no-wasm-dynamic-tiering"],
    maxWorkers: Math.min(availableParallelism(), 4),
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
