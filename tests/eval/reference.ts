// A scenario's `reference` is one right way to do a turn: lists of calls, then the answer.
// Played by a scripted model, it shows that the scenario can be passed, and in how few model calls.

/** Stands for the address of a scenario's `layer`, in what is said and in calls. */
export const LINK = "<link>";

export const call = (name, given = {}) => ({ name, arguments: given });

export const query = (sql, more) => [call("query", { sql, ...more })];

export const find = (place_name, near) => call("get_place", { place_name, near });

export const search = (category, area) => call("places_within_area", { category, area });

export const around = (buffer_km, category, place = "@state:place") => [
  call("get_search_area", { place, buffer_km }),
  search(category, "@state:search_area"),
];

export const render = (intent, more) => [call("geo_ui_render_intent_tool", { intent, ...more })];

export const askUser = (question, options) => [call("ask_user", { question, options })];

/** As the scripted model takes them. */
export const replies = (reference) =>
  reference.map((step) => (typeof step === "string" ? step : { calls: step }));

/** An answer that cites each cell of the newest table's first row, so that it is the server's own. */
export async function firstRow(thread, language) {
  const { name } = (await thread.values()).findLast(({ tool }) => tool === "query");
  const [row] = await thread.rows(name);
  const shown = (cell) => cell?.toLocaleString(language, { maximumFractionDigits: 2 });
  return Object.entries(row)
    .map(([column, cell]) => `{{${shown(cell)} | "${column}" FROM ${name}}}`)
    .join(": ");
}

/** Has a scripted model play a scenario's reference. Asked to mend an answer, it repeats it. */
export function playReference(model, { turns, language }, thread) {
  const ask = thread.ask;
  const waiting = [...turns];
  thread.ask = (...given) => {
    const steps = waiting
      .shift()
      .reference.map((step) =>
        step === firstRow ? () => firstRow(thread, language).catch(String) : replies([step])[0],
      );
    model.reset();
    model.script(...steps);
    model.respondWith(steps.at(-1));
    return ask(...given);
  };
}
