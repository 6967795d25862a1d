import type { Message } from "@ag-ui/core";
import { lazy, Suspense } from "react";
import { activitiesIn, type Call } from "../../../src/transcript/calls.ts";
import { useThread } from "../../threads/current.ts";

const ViewFrame = lazy(() => import("./view-frame.tsx"));

/** A frame for each call of a turn whose toolset brought a view of its own. */
export function FramedViews({ messages, steps }: { messages: Message[]; steps: Call[] }) {
  const threadId = useThread((state) => state.id);
  return activitiesIn(messages, "mcp.view").map((view) => {
    const step = steps.find(({ id }) => id === view.toolCallId);
    if (!view.framed || !step) return null;
    return (
      <Suspense key={step.id}>
        <ViewFrame call={{ ...step, threadId, uri: view.uri }} />
      </Suspense>
    );
  });
}
