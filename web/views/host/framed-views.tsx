import type { Message } from "@ag-ui/core";
import { lazy, Suspense } from "react";
import type { ActivityContents } from "../../../src/wire/activities.ts";
import type { Step } from "../../chat/turn-parts.ts";
import { useWorkspace } from "../../store/workspace.ts";

const ViewFrame = lazy(() => import("./view-frame.tsx"));

type ViewActivity = ActivityContents["mcp.view"] & { data: { names: Record<string, string> } };

/** A frame for each call of a turn whose toolset brought a view of its own. */
export function FramedViews({ messages, steps }: { messages: Message[]; steps: Step[] }) {
  const threadId = useWorkspace((state) => state.threadId);
  return messages.map((message) => {
    const isView = message.role === "activity" && message.activityType === "mcp.view";
    const view = isView ? (message.content as ViewActivity) : undefined;
    const step = steps.find(({ id }) => id === view?.toolCallId);
    if (!view?.framed || !step) return null;
    return (
      <Suspense key={step.id}>
        <ViewFrame call={{ ...step, threadId, uri: view.uri, names: view.data.names }} />
      </Suspense>
    );
  });
}
