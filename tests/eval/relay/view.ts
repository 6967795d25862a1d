const textOf = ({ content }) =>
  typeof content === "string"
    ? content
    : (content ?? []).map((part) => part.text ?? `(${part.type})`).join("\n");

/** A reply as a player would write it. */
export const writeReply = (text, calls) =>
  [text, ...calls.map((call) => `CALL ${call.name} ${call.arguments}`)].filter(Boolean).join("\n");

/** Each message as `{label, text}`. Calls' ids are left out: a result is labelled with its tool. */
function readMessages(messages) {
  const calls = messages.flatMap((message) => message.tool_calls ?? []);
  return messages.map((message) => {
    const answered = calls.find(({ id }) => id === message.tool_call_id)?.function.name;
    const made = (message.tool_calls ?? []).map((call) => call.function);
    return {
      label: message.role === "tool" ? `result of ${answered}` : message.role,
      text: writeReply(textOf(message), made),
    };
  });
}

/** Prints requests for one reader, leaving out what that reader has seen already. */
export function createView() {
  const prompts = [];
  const schemas = new Set();
  const conversations = new Map();
  const memoryOf = (name) =>
    conversations.get(name) ?? conversations.set(name, { messages: [] }).get(name);

  function showPrompt(memory, prompt) {
    if (prompt === memory.prompt) return [];
    memory.prompt = prompt;
    if (prompts.includes(prompt)) return [`[system prompt ${prompts.indexOf(prompt) + 1}]`];
    return [`[system prompt ${prompts.push(prompt)}]\n${prompt}`];
  }

  function showTools(memory, tools) {
    const lines = [];
    for (const { name, description, parameters } of tools) {
      const schema = `[tool ${name}] ${description}\n${JSON.stringify(parameters)}`;
      if (!schemas.has(schema)) lines.push(schema);
      schemas.add(schema);
    }
    const offered = tools.map(({ name }) => name).join(", ") || "none";
    if (offered !== memory.offered) lines.push(`[tools on offer] ${offered}`);
    memory.offered = offered;
    return lines;
  }

  function showMessages(memory, messages) {
    const lastReply = messages.findLastIndex(({ label }) => label === "assistant");
    // A message that ended an earlier request comes back without the note that was added to it.
    const isSeen = ({ label, text }, at) =>
      at <= lastReply &&
      memory.messages.some((seen) => seen.label === label && seen.text.includes(text));
    const unseen = messages.filter((message, at) => !isSeen(message, at));
    memory.messages.push(...unseen);
    return unseen.map(({ label, text }) => `[${label}]\n${text}`);
  }

  return {
    show(name, { messages, tools = [] }) {
      const memory = memoryOf(name);
      const isPrompt = ({ role }) => role === "system" || role === "developer";
      return [
        `=== ${name}`,
        ...showPrompt(memory, messages.filter(isPrompt).map(textOf).join("\n")),
        ...showTools(
          memory,
          tools.map((tool) => tool.function),
        ),
        ...showMessages(memory, readMessages(messages.filter((message) => !isPrompt(message)))),
      ].join("\n");
    },
    /** The reader wrote this reply, and need not be shown it. */
    wrote(name, text) {
      memoryOf(name).messages.push({ label: "assistant", text });
    },
  };
}
