import { z } from "zod";

/** A model picked in the page. It travels with each run and is never stored. */
export const modelChoiceSchema = z.object({
  /** `provider:model`. */
  model: z.string().max(200),
  apiKey: z.string().max(1000).optional(),
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
});

export type ModelChoice = z.output<typeof modelChoiceSchema>;
