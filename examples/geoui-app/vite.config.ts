import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

// An app of your own installs the package and needs no alias.
const source = fileURLToPath(new URL("../../src", import.meta.url));

export default defineConfig({
  resolve: { alias: [{ find: /^plumbline(\/.+)/, replacement: `${source}$1/index.ts` }] },
});
