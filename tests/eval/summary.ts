import { mean, sum } from "./score.ts";

const of = (scores, measure) => scores.map((score) => score[measure]);
const average = (measure) => (scores) => {
  const value = mean(of(scores, measure));
  return Number.isNaN(value) ? "" : value.toFixed(2);
};
const perTurn = (measure, digits) => (scores) =>
  (sum(of(scores, measure)) / sum(of(scores, "turns"))).toFixed(digits);
const passes = (isIncluded) => (scores) => {
  const included = scores.filter(({ scenario }) => isIncluded(scenario));
  return included.length
    ? `${included.filter(({ passed }) => passed).length} of ${included.length}`
    : "";
};
const isSingle = ({ turns }) => turns.length === 1;

const MEASURES = {
  Passed: passes(() => true),
  "Passed, single questions": passes(isSingle),
  "Passed, conversations": passes((scenario) => !isSingle(scenario)),
  "Silent errors": (scores) => of(scores, "silentErrors").flat().length,
  Success: average("success"),
  "Checkpoints reached": average("checkpoints"),
  "Completion (needs a judge)": average("completion"),
  "Turns on the question": average("relevancy"),
  "Tool efficiency": average("toolEfficiency"),
  "Time efficiency": average("timeEfficiency"),
  "Token efficiency": average("tokenEfficiency"),
  "Wasted calls": (scores) => `${sum(of(scores, "wasted"))} of ${sum(of(scores, "calls"))}`,
  "Model calls a turn": perTurn("modelCalls", 1),
  "… in the references": perTurn("referenceModelCalls", 1),
  "Seconds a turn": perTurn("seconds", 1),
  "Tokens a turn": perTurn("tokens", 0),
};

/** Runs side by side, `[{label, scores}]`, as rows. The held-out scenarios have columns of their own. */
export function summarise(runs) {
  const columns = runs
    .flatMap(({ label, scores }) => [
      [`${label}, tuning`, scores.filter(({ scenario }) => !scenario.heldOut)],
      [`${label}, held out`, scores.filter(({ scenario }) => scenario.heldOut)],
    ])
    .filter(([, scores]) => scores.length > 0);
  return Object.entries(MEASURES).map(([Measure, measure]) => ({
    Measure,
    ...Object.fromEntries(columns.map(([heading, scores]) => [heading, measure(scores)])),
  }));
}

/** A line for a scenario, then one for each thing that went wrong. */
export function describeScore({ scenario, passed, seconds, missed, silentErrors }) {
  return [
    `${passed ? "pass" : "FAIL"}  ${scenario.id} (${seconds.toFixed(0)} s)`,
    ...missed.map((check) => `      missed: ${check}`),
    ...silentErrors.map((error) => `      SILENT ERROR: ${error}`),
  ].join("\n");
}
