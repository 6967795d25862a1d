import { expect } from "vitest";

/**
 * Runs a finished thread's steps again with no model, and asserts that every result and every
 * traced figure is the same. `skipped` lists the tools that need a model.
 */
export async function expectSameReplay(app, thread, { skipped = [] } = {}) {
  const report = await app.json(`${thread.path}/replays`, { json: {} });
  const others = report.steps.filter(({ status }) => status !== "same");
  expect(others).toMatchObject(skipped.map((tool) => ({ tool, status: "skipped" })));
  expect(report.figures.filter(({ status }) => status !== "same")).toEqual([]);
  const made = report.steps.flatMap(({ outputs }) => outputs);
  expect(made.toSorted()).toEqual((await thread.values()).map(({ name }) => name).toSorted());
  expect(made).not.toEqual([]);
  return report;
}
