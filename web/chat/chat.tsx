import { ArrowDown } from "lucide-react";
import { useEffect } from "react";
import { useStickToBottom } from "use-stick-to-bottom";
import { goToThread, openAddress, useThread } from "../threads/current.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Empty, Failed, Loading } from "../ui/status.tsx";
import { Composer } from "./composer.tsx";
import { Transcript } from "./transcript.tsx";
import { Welcome } from "./welcome.tsx";
import "./chat.css";

/** Follows the answer as it grows, until the reader scrolls away. */
function Log({ turns }: { turns: number }) {
  const { scrollRef, contentRef, isAtBottom, scrollToBottom } = useStickToBottom({
    initial: "instant",
    resize: "instant",
  });
  useEffect(() => {
    if (turns > 0) scrollToBottom("instant");
  }, [turns, scrollToBottom]);
  return (
    <div className="chat-log">
      <div ref={scrollRef} className="chat-scroll">
        <div ref={contentRef} className="chat-content" role="log" aria-label="Conversation">
          <Transcript />
        </div>
      </div>
      {!isAtBottom && (
        <IconButton
          className="chat-latest"
          variant="plain"
          icon={ArrowDown}
          label="Go to the latest"
          onClick={() => scrollToBottom("instant")}
        />
      )}
    </div>
  );
}

export function Chat() {
  const threadId = useThread((state) => state.id);
  const phase = useThread((state) => state.phase);
  const turns = useThread((state) => state.turns.length);
  const problem = useThread((state) => state.problem);
  if (phase === "loading") return <Loading>Opening the conversation…</Loading>;
  if (phase === "missing") {
    return (
      <Empty>
        There is no conversation at this address. It may have been deleted.
        <Button onClick={() => goToThread()}>Start a new one</Button>
      </Empty>
    );
  }
  if (phase === "failed") {
    return <Failed onRetry={openAddress}>{problem?.message}</Failed>;
  }
  return (
    <>
      {turns > 0 ? (
        <Log key={threadId} turns={turns} />
      ) : (
        <div className="chat-log chat-scroll chat-content">
          <Welcome />
        </div>
      )}
      <Composer />
    </>
  );
}
