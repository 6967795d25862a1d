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
const silentErrors = (scores) => of(scores, "silentErrors").flat().length;
const isSingle = ({ turns }) => turns.length === 1;

const MEASURES = {
  Passed: passes(() => true),
  "Passed, single questions": passes(isSingle),
  "Passed, conversations": passes((scenario) => !isSingle(scenario)),
  "Passed, hard": passes(({ isHard }) => isHard),
  "Silent errors": silentErrors,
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

function setOf({ seed, heldOut }) {
  if (seed !== undefined) return `seed ${seed}`;
  return heldOut ? "held out" : "tuning";
}

/** Runs side by side, `[{label, scores}]`, as rows. Each set of scenarios has a column of its own. */
export function summarise(runs) {
  const columns = runs.flatMap(({ label, scores }) =>
    [...new Set(scores.map(({ scenario }) => setOf(scenario)))].map((set) => [
      `${label}, ${set}`,
      scores.filter(({ scenario }) => setOf(scenario) === set),
    ]),
  );
  return Object.entries(MEASURES).map(([Measure, measure]) => ({
    Measure,
    ...Object.fromEntries(columns.map(([heading, scores]) => [heading, measure(scores)])),
  }));
}

const each = (measure, digits) => (scores) =>
  mean(of(scores, measure)).toLocaleString("en-US", { maximumFractionDigits: digits });

const JOB_MEASURES = {
  Passed: passes(() => true),
  "Silent errors": silentErrors,
  "Model calls": each("modelCalls", 1),
  "Tool calls": each("calls", 1),
  "Tokens in": each("inputTokens", 0),
  "Tokens out": each("outputTokens", 0),
  "Tokens, cache counted": each("tokens", 0),
};

/** A row for each job, with the mean cost of playing it. Several runs share a cell, in order. */
export function summariseJobs(runs) {
  const jobOf = ({ scenario }) => scenario.job ?? scenario.id;
  const jobs = [...new Set(runs.flatMap(({ scores }) => scores.map(jobOf)))].sort();
  return [...jobs, "All"].map((job) => {
    const played = runs.map(({ scores }) =>
      scores.filter((score) => job === "All" || jobOf(score) === job),
    );
    const cells = Object.entries(JOB_MEASURES).map(([heading, measure]) => [
      heading,
      played.map((scores) => (scores.length ? measure(scores) : "none")).join(" → "),
    ]);
    return { Job: job, ...Object.fromEntries(cells) };
  });
}

/** A line for a scenario, then one for each thing that went wrong. */
export function describeScore({ scenario, passed, seconds, missed, silentErrors }) {
  return [
    `${passed ? "pass" : "FAIL"}  ${scenario.id} (${seconds.toFixed(0)} s)`,
    ...missed.map((check) => `      missed: ${check}`),
    ...silentErrors.map((error) => `      SILENT ERROR: ${error}`),
  ].join("\n");
}
