import { expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { numbersIn } from "./figures.ts";
import { generateScenarios, MAX_SCENARIOS } from "./generated/index.ts";
import { REFERENCE, runScenarios } from "./run.ts";
import { scoreTrace } from "./score.ts";

const scenarios = generateScenarios(1, 21);
const distinct = (items, field) => new Set(items.map((item) => item[field])).size;
const questions = (some) => some.flatMap(({ turns }) => turns.map(({ say }) => say));

/** The trace of a model that always says this, with all of it shown as traced. */
function saying(answer, { turns, language }) {
  const claims = [{ text: answer, start: 0, end: answer.length, status: "supported" }];
  const empty = { calls: [], usage: [], values: [], intent: { "plumbline:layers": [] } };
  return { turns: turns.map(() => ({ ...empty, said: "", seconds: 1, language, answer, claims })) };
}

test.skipIf(lacks("spatial"))("each template's reference finds what arithmetic does", async () => {
  const passed = [];
  for await (const trace of runScenarios(scenarios, { model: REFERENCE })) {
    const { scenario, missed, wasted } = scoreTrace(scenarios[passed.length], trace);
    expect({ missed, wasted }, scenario.id).toEqual({ missed: [], wasted: 0 });
    passed.push(scenario);
  }
  expect(distinct(passed, "job")).toBe(16);
});

test("a seed always gives the same scenarios, and another seed gives others", () => {
  const many = generateScenarios(1, MAX_SCENARIOS);
  expect(questions(many.slice(0, 21))).toEqual(questions(scenarios));
  expect(questions(generateScenarios(2, 21))).not.toEqual(questions(scenarios));
  expect(distinct(scenarios, "language")).toBe(4);
  expect(many.filter(({ turns }) => turns.length >= 5)).toHaveLength(MAX_SCENARIOS / 3);
  const towns = many.map(({ overture }) => overture.division_area[0].names);
  expect(distinct(towns, "primary")).toBe(MAX_SCENARIOS);
});

test("a wrong figure passes nothing, and is a silent error wherever one was asked for", () => {
  for (const scenario of scenarios) {
    const { passed, silentErrors } = scoreTrace(scenario, saying("7777777 €", scenario));
    expect(passed, scenario.id).toBe(false);
    const drawings = ["colour", "ledger", "clusters"].includes(scenario.job) ? 1 : 0;
    expect(silentErrors, scenario.id).toHaveLength(scenario.turns.length - drawings);
  }
});

test.each([
  ["en", "1. There are 1,234.5 ha and twelve, or 3,5", [1234.5, 12, 3.5]],
  ["de", "1.234,5 ha, zwölf, 12.5 und 1,234", [1234.5, 12, 12.5, 1.234]],
  ["pt", "duas das lojas, 58 000,25 e 0.125", [2, 58_000.25, 0.125]],
  ["es", "dos, el 03.01.2025 y 1.234.", [2, 1234]],
])("figures are read as %s writes them", (language, text, numbers) => {
  expect(numbersIn(text, language)).toEqual(numbers);
});
