// The measures of the GeoUI benchmark, and a few of our own. Nothing here needs a model.

const SECONDS_PER_TURN = 60;
const TOKENS_PER_TURN = 20_000;
const CACHED_TOKEN_WEIGHT = 0.1;
/** Calls that only look for an id. */
const DISCOVERY = new Set(["find_nasa_layers", "geo_ui_list_intent_extensions_tool"]);
const LAYER_ID = /\b[A-Z][\w-]*_\w+_\w+/;

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const mean = (numbers) => sum(numbers) / numbers.length;
const share = (items, isCounted) => items.filter(isCounted).length / items.length;

/** Errors, repeats within the turn, and looking for an id that the user gave. */
function wastedCalls({ said, calls }) {
  const keys = calls.map((call) => JSON.stringify([call.name, call.arguments]));
  return calls.filter(
    ({ name, error }, at) =>
      error || keys.indexOf(keys[at]) < at || (DISCOVERY.has(name) && LAYER_ID.test(said)),
  ).length;
}

function tokensOf({ inputTokens = 0, cachedInputTokens = 0, outputTokens = 0 }) {
  return inputTokens - cachedInputTokens + CACHED_TOKEN_WEIGHT * cachedInputTokens + outputTokens;
}

const stems = (text) =>
  (text.toLowerCase().match(/\p{L}{5,}/gu) ?? []).map((word) => word.slice(0, 5));

/** Without a judge: the turn met a check, or its answer takes up a word of the question. */
function staysOnQuestion(turn, expect) {
  if (turn.failure) return false;
  const asked = new Set(stems(turn.said));
  return (
    expect.some((check) => check.met(turn)) || stems(turn.answer).some((stem) => asked.has(stem))
  );
}

export function scoreTrace(scenario, { turns, verdict }) {
  const checksOf = (at) => scenario.turns[at].expect;
  const success = share(checksOf(turns.length - 1), (check) => check.met(turns.at(-1)));
  const checkpoints = share(turns, (_, at) =>
    turns.slice(at).some((turn) => checksOf(at).every((check) => check.met(turn))),
  );
  const calls = sum(turns.map((turn) => turn.calls.length));
  const wasted = sum(turns.map(wastedCalls));
  const usage = turns.flatMap((turn) => turn.usage);
  const seconds = sum(turns.map((turn) => turn.seconds));
  const tokens = sum(usage.map(tokensOf));
  const missed = turns.flatMap((turn, at) =>
    checksOf(at).flatMap((check) => (check.met(turn) ? [] : `turn ${at + 1} ${check.name}`)),
  );
  return {
    scenario,
    turns: turns.length,
    success,
    // A generated conversation must be right all the way through.
    passed:
      scenario.kind === "generated" ? missed.length === 0 : success >= (scenario.passMark ?? 1),
    checkpoints,
    completion: verdict && mean([checkpoints, verdict.completeness]),
    relevancy: share(
      turns,
      (turn, at) => verdict?.relevant[at] ?? staysOnQuestion(turn, checksOf(at)),
    ),
    calls,
    wasted,
    toolEfficiency: calls ? 1 - wasted / calls : 1,
    modelCalls: usage.length,
    referenceModelCalls: sum(scenario.turns.map(({ reference }) => reference.length)),
    seconds,
    timeEfficiency: Math.min(1, SECONDS_PER_TURN / (seconds / turns.length)),
    tokens,
    tokenEfficiency: Math.min(1, TOKENS_PER_TURN / (tokens / turns.length)),
    inputTokens: sum(usage.map(({ inputTokens = 0 }) => inputTokens)),
    outputTokens: sum(usage.map(({ outputTokens = 0 }) => outputTokens)),
    missed,
    silentErrors: turns.flatMap((turn, at) => {
      const wrong = new Set(checksOf(at).flatMap((check) => check.silentErrors?.(turn) ?? []));
      return wrong.size
        ? `turn ${at + 1}: ${[...wrong].map((text) => `"${text}"`).join(", ")}`
        : [];
    }),
  };
}
