import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { chatCompletions } from "../../support/scripted-model.ts";
import { createPlayer } from "./player.ts";
import { createView, writeReply } from "./view.ts";

const MODEL = "openai:player";
const CHARACTERS_PER_TOKEN = 4;

/**
 * A chat-completions server that parks each request until a player answers it with `play.mjs`.
 * Give `env` to the app, and a conversation's `model` to each of its runs.
 */
export async function startRelay(port = 0) {
  const conversations = new Map();
  const player = createPlayer(conversations);
  let opened = 0;

  const app = new Hono();
  app.post("/play/:action", async (c) =>
    c.text(await player.play(c.req.param("action"), await c.req.text(), c.req.raw.signal), 200, {
      connection: "close",
    }),
  );
  app.post("/:name/v1/chat/completions", async (c) => {
    const conversation = conversations.get(c.req.param("name"));
    if (!conversation) return c.json({ error: "This conversation is not open." }, 400);
    const body = await c.req.json();
    // The headers go out at once, since client libraries put a deadline on them.
    return streamSSE(c, async (stream) => {
      await stream.write(": parked\n\n");
      const reply = await park(conversation, body, stream);
      if (!reply) return;
      const { opening, closing } = chatCompletions.frames({ ...reply, chunks: [reply.text] }, body);
      closing.find((frame) => frame.usage).usage = estimateUsage(conversation, body, reply);
      await stream.write([...opening, ...closing].map(chatCompletions.encode).join(""));
    });
  });

  /** Gives the player's reply, or nothing if the app leaves first. */
  function park(conversation, body, stream) {
    const { name, log, view } = conversation;
    log.push(view.show(name, body));
    return new Promise((resolve) => {
      const parked = {
        body,
        answer(reply) {
          if (conversation.parked === parked) conversation.parked = undefined;
          const written = reply && writeReply(reply.text, reply.calls);
          if (written) view.wrote(name, written);
          if (written) log.push(`[assistant]\n${written}`);
          resolve(reply);
        },
      };
      stream.onAbort(() => parked.answer(undefined));
      conversation.parked = parked;
      player.changed();
    });
  }

  const server = serve({
    hostname: "127.0.0.1",
    port,
    overrideGlobalObjects: false,
    fetch: app.fetch,
  });
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    port: server.address().port,
    env: {
      PROVIDER_MODEL: MODEL,
      PROVIDER_BASE_URL: `${url}/v1`,
      MODEL_CONTEXT_TOKENS: "200000",
      MODEL_TIMEOUT_SECONDS: "1000000",
    },
    /** A conversation is told by its address, and its name says nothing of what is asked in it. */
    open() {
      const name = `c${++opened}`;
      const log = [];
      conversations.set(name, { name, log, view: createView(), lastPrompt: "" });
      return {
        model: { model: MODEL, baseUrl: `${url}/${name}/v1` },
        /** Gives every request and reply, as text. */
        end() {
          conversations.delete(name);
          // The next conversation may be about to open.
          setTimeout(player.changed, 500).unref();
          return log.join("\n\n");
        },
      };
    },
    async close() {
      player.end();
      // Long enough for the player to be told.
      const timer = setTimeout(() => server.closeAllConnections(), 500);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(timer);
    },
  };
}

/** What a request shares with the start of the one before it counts as cached. */
function estimateUsage(conversation, { tools, messages }, { text, calls }) {
  const prompt = JSON.stringify([tools, messages]);
  let shared = 0;
  while (shared < prompt.length && prompt[shared] === conversation.lastPrompt[shared]) shared++;
  conversation.lastPrompt = prompt;
  const tokens = (characters) => Math.ceil(characters / CHARACTERS_PER_TOKEN);
  const [input, output] = [prompt, writeReply(text, calls)].map(({ length }) => tokens(length));
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: tokens(shared) },
  };
}
