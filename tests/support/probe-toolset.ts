import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { z } from "zod";
import { defineTool, handle } from "../../src/tools/tool.ts";

/** A user's own toolset, with tools that are as slow, large or broken as a test needs. */
export default {
  name: "probe",
  description: "Tools for tests.",
  tools: [
    defineTool({
      name: "echo",
      description: "Says its arguments back.",
      input: z.object({
        place: z.string(),
        country: z.string().optional(),
        bbox: z.array(z.number()).length(4).optional(),
        limit: z.number().int().optional(),
        exact: z.boolean().optional(),
        mode: z.enum(["true_color", "none"]).optional(),
        extra: z.record(z.string(), z.unknown()).optional(),
      }),
      run: (input) => ({ message: JSON.stringify(input) }),
    }),
    defineTool({
      name: "keep",
      description: "Stores anything, after a pause.",
      input: z.object({ content: z.unknown(), pause_ms: z.number().default(0) }),
      stores: { item: "json" },
      async run({ content, pause_ms }) {
        await new Promise((resolve) => setTimeout(resolve, pause_ms));
        return content === "refuse"
          ? { error: "not_found", detail: "Refused." }
          : { message: "Kept.", item: content };
      },
    }),
    defineTool({
      name: "scatter",
      description: "Stores points with a random, incompressible label each.",
      input: z.object({ points: z.number() }),
      stores: { points: "layer" },
      run: ({ points }) => ({
        message: "Scattered.",
        points: {
          type: "FeatureCollection",
          features: Array.from({ length: points }, (_, index) => ({
            type: "Feature",
            properties: { index, label: randomBytes(768).toString("base64") },
            geometry: { type: "Point", coordinates: [10 + index / 1e4, 50] },
          })),
        },
      }),
    }),
    defineTool({
      name: "measure",
      description: "Counts a layer's rows.",
      input: z.object({ layer: handle(["layer"], "A layer") }),
      stores: { size: "json" },
      run: ({ layer }) => ({ message: `Measured ${layer.name}.`, size: layer.table.rows }),
    }),
    defineTool({
      name: "guess",
      description: "Stores records that it is unsure of.",
      input: z.object({ records: z.array(z.looseObject({})), doubt: z.string() }),
      stores: { guessed: "table" },
      run(input, context) {
        context.doubt(input.doubt);
        return { message: "Guessed. [state updated: nothing]", guessed: input.records };
      },
    }),
    defineTool({
      name: "wait",
      description: "Works until it is stopped.",
      input: z.object({}),
      async run(_input, { signal, progress }) {
        progress(1, 2);
        await once(signal, "abort");
        throw signal.reason;
      },
    }),
    defineTool({
      name: "hang",
      description: "Never returns, and ignores its signal.",
      input: z.object({}),
      timeoutSeconds: 0.05,
      run: () => new Promise(() => {}),
    }),
    defineTool({
      name: "crash",
      description: "Throws.",
      input: z.object({}),
      offered: "on_demand",
      run: () => Promise.reject(new TypeError("the probe broke")),
    }),
  ],
};
