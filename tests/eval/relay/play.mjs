#!/usr/bin/env node
// The player's side of the relay. See docs/evaluation.md.
import { text } from "node:stream/consumers";

const [port, action = "wait"] = process.argv.slice(2);
if (!/^\d+$/.test(port ?? "") || !["wait", "reply", "again"].includes(action)) {
  console.error(`play.mjs PORT         waits for requests, and prints them
play.mjs PORT reply   posts the replies on standard input, then does the same
play.mjs PORT again   prints every waiting request whole, for a player who has forgotten`);
  process.exit(2);
}
try {
  const body = action === "reply" ? await text(process.stdin) : "";
  const response = await fetch(`http://127.0.0.1:${port}/play/${action}`, { method: "POST", body });
  console.log(await response.text());
} catch {
  console.error(`No relay answers on port ${port}. The run has not started, or is over.`);
  process.exitCode = 1;
}
