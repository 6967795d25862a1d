/** Checks that an adapter or a page keeps the promises of the GeoUI Intent Protocol. */
import type { GeoUIApp } from "../app.ts";
import { CHECKS } from "./checks.ts";
import { samplesFor } from "./samples.ts";

export interface ConformanceOptions {
  /** Ids of layers that can be stacked in any order. Default: the catalogue's first two. */
  layers?: string[];
}

export interface CheckResult {
  name: string;
  passed: boolean;
  /** The first fault that was found. */
  fault?: string;
}

export interface ConformanceReport {
  passed: boolean;
  checks: CheckResult[];
}

/** Drives the app through every check, then puts back the state that it began with. */
export async function checkConformance(
  app: GeoUIApp,
  options: ConformanceOptions = {},
): Promise<ConformanceReport> {
  const description = await app.describe();
  const trial = { app, description, ...samplesFor(description, options.layers) };
  const original = structuredClone(await app.getState());
  const checks: CheckResult[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      await check(trial);
      checks.push({ name, passed: true });
    } catch (error) {
      checks.push({
        name,
        passed: false,
        fault: error instanceof Error ? error.message : `${error}`,
      });
    }
  }
  await app.render(original);
  return { passed: checks.every(({ passed }) => passed), checks };
}
