import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { lacks, sharedData } from "../support/needs.ts";

/** For the cases in which more than one result is right, the one that we give. */
const OURS = {
  "fips-country-codes": ({ message }) => expect(message).toContain("GM is Germany in FIPS 10-4"),
  "length-with-polygons": ({ text }) => expect(text).toContain("adds in a polygon's perimeter"),
  "sensor-sentinel": ({ rows }) => expect(rows).toEqual([{ n: 3, mean: 200 }]),
  "percent-cells": ({ rows }) =>
    expect(rows.map(({ ward }) => ward).join()).toBe("East,North,West,South"),
  "two-row-header": ({ rows }) =>
    expect(rows[0]).toEqual({
      County: "Adams",
      "Wheat 2022": 10,
      "Wheat 2023": 12,
      "Barley 2022": 5,
      "Barley 2023": 6,
    }),
};

describe.skipIf(lacks("shared") || lacks("spatial"))("kinds of file that others misread", () => {
  const app = useApp();
  const cases = lacks("shared")
    ? []
    : JSON.parse(readFileSync(sharedData("reported/cases.json"), "utf8"));

  test.each(cases)("$id", async ({ id, steps, expected }) => {
    const thread = app.thread();
    for (const step of steps.slice(0, -1)) {
      if (step.startsWith("/")) {
        const { last } = await thread.ask(step);
        if (last.outcome?.type === "interrupt") return OURS[id](last.outcome.interrupts[0]);
        continue;
      }
      const { questions } = await thread.upload(sharedData(`reported/${step.split(" ")[1]}`));
      expect(questions).toEqual([]);
    }
    const [{ text, stored }] = (await thread.ask(steps.at(-1))).calls;
    const rows = await thread.rows(stored.rows);
    if (typeof expected === "string") OURS[id]({ text, rows });
    else expect(rows).toEqual(expected);
  });
});
