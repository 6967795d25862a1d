import assert from "node:assert/strict";
import { verifyEvents } from "@ag-ui/client";
import { EventSchemas } from "@ag-ui/core/schemas";
import { from, lastValueFrom } from "rxjs";

/** Each frame of a server-sent stream: `{id, event}`, or `{comment}`. */
export async function* framesOf(response) {
  let buffer = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const frames = (buffer + text).split("\n\n");
    buffer = frames.pop();
    for (const frame of frames) {
      if (frame.startsWith(":")) yield { comment: frame };
      else
        yield {
          id: frame.match(/^id: (.*)$/m)?.[1],
          event: JSON.parse(frame.match(/^data: (.*)$/ms)[1]),
        };
    }
  }
}

export async function readFrames(response) {
  const frames = [];
  for await (const frame of framesOf(response)) if (frame.event) frames.push(frame);
  return frames;
}

/** The official client's verifier and schemas, and the rules that they do not check. */
export async function checkStream(events) {
  for (const event of events) EventSchemas.parse(event);
  await lastValueFrom(from(events).pipe(verifyEvents(false)));
  const types = events.map(({ type }) => type);
  const idsOf = (type) =>
    events
      .filter((event) => event.type === type)
      .map(({ toolCallId }) => toolCallId)
      .sort();
  assert.equal(types[0], "RUN_STARTED");
  assert.equal(
    types.findIndex((type) => /^RUN_(FINISHED|ERROR)$/.test(type)),
    types.length - 1,
    "one terminal event, last",
  );
  if (types.at(-1) === "RUN_FINISHED") assert.equal(types.at(-2), "MESSAGES_SNAPSHOT");
  assert.deepEqual(idsOf("TOOL_CALL_RESULT"), idsOf("TOOL_CALL_START"), "one result for each call");
  let openText = false;
  for (const event of events) {
    assert.notEqual(event.delta, "");
    assert.ok(!Object.values(event).includes(null) && !("rawEvent" in event));
    if (/^TEXT_MESSAGE_(START|END)$/.test(event.type)) openText = event.type.endsWith("START");
    if (/^(TOOL_CALL_START|RUN_ERROR)$/.test(event.type))
      assert.ok(!openText, "text is closed first");
    if (event.type === "ACTIVITY_SNAPSHOT") assert.equal(typeof event.content.display, "string");
    if (event.type === "STATE_DELTA")
      assert.ok(event.delta.every(({ path }) => /^\/toolState(\/[^/]+)?$/.test(path)));
  }
}

/** What a test usually wants to know about a turn. */
export function summariseTurn(events) {
  const of = (type) => events.filter((event) => event.type === type);
  const joined = (type, field, id) =>
    of(type)
      .filter((event) => event[field] === id)
      .map(({ delta }) => delta)
      .join("");
  const activities = (type) =>
    of("ACTIVITY_SNAPSHOT")
      .filter((event) => event.activityType === type)
      .map(({ content }) => content);
  const texts = of("TEXT_MESSAGE_START").map(({ messageId }) =>
    joined("TEXT_MESSAGE_CONTENT", "messageId", messageId),
  );
  const calls = of("TOOL_CALL_START").map(({ toolCallId: id, toolCallName: name }) => {
    const text = of("TOOL_CALL_RESULT").find((event) => event.toolCallId === id)?.content ?? "";
    return {
      id,
      name,
      arguments: joined("TOOL_CALL_ARGS", "toolCallId", id),
      text,
      ...(text.startsWith('{"error":') && JSON.parse(text)),
      stored:
        activities("state.published").find((content) => content.toolCallId === id)?.names ?? {},
    };
  });
  return {
    events,
    runId: events[0].runId,
    texts,
    answer: texts.at(-1),
    calls,
    activities,
    last: events.at(-1),
  };
}
