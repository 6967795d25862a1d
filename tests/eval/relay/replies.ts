import { isRecord, parseJson } from "../../../src/base/json.ts";

export const HOW_TO_REPLY = `You are the model behind each request. Reply to any number of them at once, with "reply" and this on standard input:
=== c1
Text for the user, or none.
CALL tool_name {"argument": "value"}
CALL other_tool {}
=== c2
A reply with no call ends its turn.`;

/** What a player wrote, as `{name, text, calls}` for each conversation, or `{name, fault}`. */
export function parseReplies(written) {
  const [before, ...parts] = written.split(/^=== *(\S+).*$/m);
  const replies = before.trim() ? [{ name: "The start", fault: 'it has no line "=== c1"' }] : [];
  for (let at = 0; at < parts.length; at += 2)
    replies.push({ name: parts[at], ...parseReply(parts[at + 1]) });
  return replies;
}

function parseReply(written) {
  const [words, ...rest] = written.split(/^CALL +/m);
  const calls = rest.map((call) => {
    const [, name, json] = /^([^\s{]*)(.*)$/s.exec(call);
    // SQL is easier to write on several lines than JSON allows.
    return { name, given: parseJson(json.replace(/\s*\n\s*/g, " ").trim() || "{}") };
  });
  const broken = calls.find(({ given }) => !isRecord(given));
  if (broken) return { fault: `the arguments of ${broken.name} are not one JSON object` };
  if (!words.trim() && calls.length === 0) return { fault: "it is empty" };
  return {
    text: words.trim(),
    calls: calls.map(({ name, given }) => ({ name, arguments: JSON.stringify(given) })),
  };
}
