import { z } from "zod";

const capability = z.object({ available: z.boolean(), detail: z.string() });

export const healthSchema = z.object({
  status: z.literal("ok"),
  version: z.string(),
  database: z.enum(["embedded", "server"]),
  offline: z.boolean(),
  login: z.boolean(),
  /** `detail` names what is in use, or says how to get it. */
  model: capability,
  spatial: capability,
  places: capability,
  withheld: z.array(z.object({ tool: z.string(), reason: z.string() })),
});

/** What the page needs before it can draw. */
export const workbenchSchema = z.object({
  user: z.string().nullable(),
  basemapStyleUrl: z.string().nullable(),
  gibsUrl: z.string().nullable(),
  maxUploadMb: z.number(),
  agents: z.array(z.object({ name: z.string(), description: z.string() })),
  tools: z.array(
    z.object({
      name: z.string(),
      title: z.string().optional(),
      toolset: z.string(),
      description: z.string(),
      inputSchema: z.record(z.string(), z.unknown()),
    }),
  ),
});

export type Capability = z.output<typeof capability>;
export type Health = z.output<typeof healthSchema>;
export type Workbench = z.output<typeof workbenchSchema>;
