import { readFileSync } from "node:fs";
import { expect } from "vitest";

/** Written by pysal_answers.py. */
export const PYSAL = JSON.parse(readFileSync(new URL("./pysal.json", import.meta.url), "utf8"));

/** Numbers, or lists or records of them, that agree to within a share of each. */
export function expectAlike(actual, expected, share = 1e-8, path = "") {
  if (typeof expected === "object" && expected !== null) {
    if (Array.isArray(expected)) expect(actual, path).toHaveLength(expected.length);
    for (const [key, each] of Object.entries(expected))
      expectAlike(actual[key], each, share, `${path}/${key}`);
  } else if (typeof expected !== "number" || typeof actual !== "number") {
    expect(actual, path).toBe(expected);
  } else {
    const gap = Math.abs(actual - expected);
    expect(gap, `${path}: ${actual} against ${expected}`).toBeLessThanOrEqual(
      Math.abs(expected) * share,
    );
  }
}
