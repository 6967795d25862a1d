import { parseJson } from "../../src/base/json.ts";

const MAX_KEPT_ROWS = 5000;

/**
 * Holds one scenario's conversation, and gives its trace: all that scoring needs.
 * `mapApp` is the GeoUI app that the server drives, if not its own map. `user` words follow-ups.
 */
export async function converse(scenario, app, { thread, mapApp, user }) {
  await mapApp?.render({});
  for (const [name, content] of Object.entries(scenario.files ?? {}))
    await thread.upload(name, await content);

  const turns = [];
  const values = new Map();
  for (const { say, before, clarify } of scenario.turns) {
    await before?.(app, thread);
    const said = user && turns.length > 0 ? await user.followUp(turns, say) : say;
    const started = performance.now();
    const outcome = await settled(thread, said, clarify);
    const seconds = (performance.now() - started) / 1000;
    for (const value of await thread.values())
      if (!values.has(value.name)) values.set(value.name, await keep(thread, value));
    turns.push({
      said,
      seconds,
      language: scenario.language,
      ...outcome,
      values: [...values.values()],
      intent: mapApp ? await mapApp.getState() : (await thread.map()).intent,
    });
  }
  return { scenario: scenario.id, turns };
}

/** Where it is fair to ask back, the scenario has the user's reply, and the turn goes on with it. */
async function settled(thread, said, reply) {
  const first = outcomeOf(await thread.ask(said));
  if (!first.options || !reply) return first;
  const second = outcomeOf(await thread.ask(reply));
  return {
    ...second,
    clarified: { question: first.answer, reply },
    calls: [...first.calls, ...second.calls],
    usage: [...first.usage, ...second.usage],
  };
}

async function keep(thread, { name, kind, tool, table, image }) {
  const rows = table?.rows <= MAX_KEPT_ROWS ? await thread.rows(name) : undefined;
  return { name, kind, tool, image, rows };
}

/** The turn as the page shows it: the last passage, with the marks that belong to it. */
function outcomeOf({ events, answer = "", texts, calls, activities, last }) {
  const messageId = events.findLast(({ type }) => type === "TEXT_MESSAGE_START")?.messageId;
  const traced = activities("answer.grounding").findLast((each) => each.messageId === messageId);
  const [question] = last.outcome?.interrupts ?? [];
  return {
    answer: question?.message ?? answer,
    drafts: texts.slice(0, -1),
    claims: question ? [] : (traced?.claims ?? []),
    options: question?.metadata.options,
    failure: last.type === "RUN_ERROR" ? last.message : undefined,
    calls: calls.map(({ name, arguments: given, text, error }) => ({
      name,
      arguments: parseJson(given) ?? given,
      result: text,
      error,
    })),
    usage: last.usage ?? [],
  };
}
