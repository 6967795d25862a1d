import { Table2 } from "lucide-react";
import { useState } from "react";
import { callsIn } from "../../src/transcript/calls.ts";
import type { Claim } from "../../src/wire/claims.ts";
import { StepDetail } from "../chat/steps.tsx";
import { currentThread, useThread, useValue } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Scroller } from "../ui/scroller.tsx";
import { Failed, Loading } from "../ui/status.tsx";
import { useFixed } from "../values/content.ts";
import { ListedRows, StoredRows } from "./claim-rows.tsx";
import { PartChoice, Verdict } from "./claim-verdict.tsx";
import { FrameButtons, followKeyboard } from "./frame.tsx";
import { Method } from "./method.tsx";
import "./claim-panel.css";

/** A figure's verdict, query, assumptions and doubts, over the rows behind it. */
export function ClaimPanel({ claim }: { claim: Claim }) {
  const { sql = "", value: given, name, rows, column, toolCallId } = claim.source ?? {};
  const id = useThread((state) => state.id);
  const hasRun = given !== undefined;
  const found = useFixed("POST /threads/:id/citations/rows", { id, json: { sql } }, hasRun);
  const [chosen, setChosen] = useState(0);
  const parts = found.data?.parts ?? [];
  const part = parts[chosen];
  // A mark that was stored before citations names its rows itself.
  const stored = useValue(sql ? part?.name : name);
  const made = useValue(part?.name ?? name);

  return (
    <>
      <header className="panel-header">
        <h2 ref={followKeyboard} tabIndex={-1}>
          <span className="truncate">Where “{claim.text.replaceAll("*", "")}” comes from</span>
        </h2>
        {made && (
          <Button variant="quiet" icon={Table2} onClick={() => currentThread().inspect(made.name)}>
            Open all
          </Button>
        )}
        <FrameButtons />
      </header>
      <div className="panel-body">
        <div className="panel-main">
          <Scroller className="claim-verdict" label="Verdict">
            <Verdict claim={claim} advice="Ask for it to be looked up before you use it." />
            {!sql && !name && <QuotedStep toolCallId={toolCallId} />}
          </Scroller>
          <PartChoice {...{ parts, chosen }} onChoose={setChosen} />
          <div className="panel-body">
            {found.isLoading && <Loading>Finding its rows…</Loading>}
            {found.error && <Failed onRetry={found.refetch}>{found.error.message}</Failed>}
            {stored?.table && stored.hash ? (
              <StoredRows
                key={chosen}
                value={stored}
                rowNumbers={part?.rowNumbers ?? rows}
                column={column}
              />
            ) : (
              part && <ListedRows {...part} />
            )}
          </div>
        </div>
        {made && <Method value={made} />}
      </div>
    </>
  );
}

/** The step whose own words hold a figure that is in no table. */
function QuotedStep({ toolCallId }: { toolCallId?: string }) {
  const turns = useThread((state) => state.turns);
  const step = turns
    .flatMap(({ messages }) => callsIn(messages))
    .find(({ id }) => id === toolCallId);
  return (
    step && (
      <ol className="steps">
        <StepDetail step={step} running={false} />
      </ol>
    )
  );
}
