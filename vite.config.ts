import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  root: `${import.meta.dirname}/web`,
  plugins: [react()],
  worker: { format: "es" },
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The content security policy takes fonts from this origin only, never from data: URLs.
    assetsInlineLimit: 0,
    // Plotly is this large, and is fetched only to draw one of its charts.
    chunkSizeWarningLimit: 5500,
    reportCompressedSize: false,
  },
});
