// Puts the questions to a model or a player, and saves what it did: tsx play.ts <model> <out.json> [from] [to] [port]
import { writeFileSync } from "node:fs";
import pLimit from "p-limit";
import { parseJson } from "../../../src/base/json.ts";
import { withCitations } from "../../../src/transcript/passages.ts";
import { sharedData } from "../../support/needs.ts";
import { startStage } from "../stage.ts";
import { CONVERSATIONS } from "./questions.ts";

const [model, out, from = 0, to = CONVERSATIONS.length, port = 8790] = process.argv.slice(2);
const stage = await startStage({ model, port: Number(port) });
const played = [];

/** The first answer that was given, before any mending, and the calls of the whole turn. */
function recordOf(question, { events, calls, activities }) {
  const withCalls = new Set(events.map(({ parentMessageId }) => parentMessageId));
  const checked = activities("answer.grounding").filter(
    ({ messageId }) => !withCalls.has(messageId),
  );
  const [{ messageId, claims } = { claims: [] }] = checked;
  const text = events
    .filter((event) => event.type === "TEXT_MESSAGE_CONTENT" && event.messageId === messageId)
    .map(({ delta }) => delta)
    .join("");
  const flagged = (each) =>
    each.flatMap(({ text, reason }) => (reason ? `${text}: ${reason}` : []));
  return {
    question,
    calls: calls.map(({ name, arguments: given }) => ({ name, arguments: parseJson(given) ?? {} })),
    answer: withCitations({ text, claims }),
    figures: claims.length,
    flagged: flagged(claims),
    flaggedAfterMending: flagged(checked.at(-1)?.claims ?? []),
  };
}

try {
  await pLimit(8).map(
    CONVERSATIONS.slice(Number(from), Number(to)),
    async ({ questions, ...about }) => {
      const thread = stage.thread();
      await thread.upload(sharedData(about.file));
      const turns = [];
      played.push({ ...about, turns });
      for (const question of questions) {
        turns.push(recordOf(question, await thread.ask(question)));
        writeFileSync(out, `${JSON.stringify(played, null, 2)}\n`);
      }
      thread.end();
    },
  );
} finally {
  await stage.close();
}
