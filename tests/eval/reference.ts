// A scenario's `reference` is one right way to do a turn: lists of calls, then the answer.
// Played by a scripted model, it shows that the scenario can be passed, and in how few model calls.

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
