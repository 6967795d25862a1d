import { PUBLIC_SERVICES } from "../../src/config/settings.ts";
import { startLoopback } from "./loopback.ts";

/** Gives every public service an address, as a default install has, so that no tool is withheld. */
export async function startAbsentServices() {
  const server = await startLoopback(() => new Response(null, { status: 404 }));
  const env = Object.fromEntries(Object.keys(PUBLIC_SERVICES).map((name) => [name, server.url]));
  return { env, close: server.close };
}

/** The characters of a chat-completions request, as JSON. */
export function promptSize({ messages, tools }) {
  const [inMessages, inTools] = [messages, tools].map((part) => JSON.stringify(part).length);
  return { inMessages, inTools, total: inMessages + inTools };
}
