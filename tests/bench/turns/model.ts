import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { pieces } from "../../support/model-script.ts";
import { chatCompletions } from "../../support/scripted-model.ts";

const handle = (key) => `@state:duckdb-analyst/${key}`;

/** A question that ends so is answered with one call of `find_places`, which only Plumbline has. */
export const IN_ONE_STEP = " In one step.";

/** Find, buffer, search, answer: the reply is chosen by how many results the turn has so far. */
function nextReply({ messages, tools }) {
  if (!tools)
    return { chunks: ["They ask for the cafes near one museum after another."], calls: [] };
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const results = messages.slice(asked).filter(({ role }) => role === "tool");
  const question = JSON.stringify(messages[asked].content).replace(/<context>.*<\/context>/, "");
  const [place_name] = /Museum \d+/.exec(question);
  const oneStep = [
    { name: "find_places", arguments: { category: "cafe", place: place_name, within: "250 m" } },
  ];
  const threeSteps = [
    { name: "get_place", arguments: { place_name } },
    { name: "get_search_area", arguments: { place: handle("get_place/place"), buffer_km: 0.25 } },
    {
      name: "places_within_area",
      arguments: { category: "cafe", area: handle("get_search_area/search_area") },
    },
  ];
  const call = (question.includes(IN_ONE_STEP) ? oneStep : threeSteps)[results.length];
  if (call) return { chunks: [], calls: [{ ...call, id: `call_${messages.length}` }] };
  const found = JSON.stringify(results.at(-1).content);
  const [, total] = /Found (\d+) place/.exec(found) ?? [];
  const cites = JSON.stringify(messages[0].content).includes("{{");
  const figure = cites ? `{{${total} | count(*) FROM ${/places_\d+/.exec(found)}}}` : total;
  return { chunks: pieces(`There are ${figure} cafes within 250 m of ${place_name}.`), calls: [] };
}

/** Answers at once and keeps nothing, unlike the tests' model, so that it takes little of the CPU. */
export async function startInstantModel() {
  const server = createServer(async (request, response) => {
    if (!chatCompletions.path.test(request.url)) return response.writeHead(404).end();
    const body = await json(request);
    model.calls++;
    const { opening, closing } = chatCompletions.frames(nextReply(body), body);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end([...opening, ...closing].map(chatCompletions.encode).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model = {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    calls: 0,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return model;
}
