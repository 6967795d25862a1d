import { ChevronDown, Code, ListOrdered, MessageSquare, Table2 } from "lucide-react";
import type { Value } from "../../src/wire/values.ts";
import { focusMessage } from "../chat/message-input.tsx";
import { KeepButton } from "../library/buttons.tsx";
import { PrintChart } from "../print/print-buttons.tsx";
import { currentThread, useThread, useValue } from "../threads/current.ts";
import { Boundary } from "../ui/boundary.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { titleOf } from "../ui/format.ts";
import { Menu } from "../ui/menu.tsx";
import { Scroller } from "../ui/scroller.tsx";
import { Loading } from "../ui/status.tsx";
import { sqlOf } from "../values/arguments.tsx";
import { DownloadMenu } from "../values/download.tsx";
import { shapeOf } from "../values/shape.ts";
import { ShowOnMap } from "../values/show-on-map.tsx";
import { ValueIcon } from "../values/value-icon.tsx";
import { ValueItems } from "../values/value-items.tsx";
import { ClaimPanel } from "./claim-panel.tsx";
import { TableDownloads } from "./downloads.tsx";
import { FrameButtons, followKeyboard } from "./frame.tsx";
import { Method } from "./method.tsx";
import { ValueNotes } from "./notes.tsx";
import { SqlEditor } from "./sql-editor.tsx";
import { useView } from "./use-view.ts";
import { ValueView } from "./value-view.tsx";
import "./value-panel.css";

function Opened({ value }: { value: Value }) {
  const [{ parts }, arrange] = useView(value.name);
  const shown = parts ?? { rows: false, sql: false, method: false };
  const toggle = (part: keyof typeof shown) => ({
    variant: "quiet" as const,
    "aria-pressed": shown[part],
    onClick: () => arrange({ parts: { ...shown, [part]: !shown[part] } }),
  });
  const sql = sqlOf(value.origin.arguments);

  function askAbout(): void {
    currentThread().referTo(value.name);
    focusMessage();
  }

  const switcher = (
    <button ref={followKeyboard} type="button" className="panel-title" title="Open another result">
      <ValueIcon value={value} />
      <span className="truncate">{titleOf(value)}</span>
      <ChevronDown />
    </button>
  );

  return (
    <>
      <header className="panel-header">
        <h2>
          <Menu align="start" trigger={switcher}>
            <ValueItems />
          </Menu>
          <code className="hint truncate" title="Its name in SQL, and after @ in a question">
            {value.name}
          </code>
        </h2>
        <div className="panel-tools">
          {shapeOf(value) === "chart" && (
            <Button icon={Table2} {...toggle("rows")}>
              Rows
            </Button>
          )}
          {sql && (
            <Button icon={Code} {...toggle("sql")}>
              SQL
            </Button>
          )}
          <Button icon={ListOrdered} {...toggle("method")}>
            Method
          </Button>
          <span className="grow" />
          <IconButton icon={MessageSquare} label="Ask about this" onClick={askAbout} />
          <ShowOnMap value={value} />
          <KeepButton value={value} />
          {value.hash && ["chart", "figure"].includes(shapeOf(value)) && (
            <PrintChart value={value} />
          )}
          {value.table && value.hash ? (
            <TableDownloads value={value} />
          ) : (
            <DownloadMenu value={value} />
          )}
        </div>
        <FrameButtons />
      </header>
      <div className="panel-body">
        <div className="panel-main">
          <Scroller className="panel-notes" label="Notes">
            <ValueNotes value={value} />
          </Scroller>
          {shown.sql && sql && <SqlEditor value={value} sql={sql} />}
          <div className="panel-body">
            <Boundary what="This result" fallback={<Loading>Drawing…</Loading>}>
              <ValueView value={value} withRows={shown.rows} />
            </Boundary>
          </div>
        </div>
        {shown.method && <Method value={value} />}
      </div>
    </>
  );
}

/** The table, chart or picture that is open, or the figure that was clicked in an answer. */
export default function ValuePanel() {
  const { name, claim } = useThread((state) => state.inspected) ?? {};
  const value = useValue(name);
  if (claim) return <ClaimPanel key={JSON.stringify(claim)} claim={claim} />;
  return value && <Opened key={name} value={value} />;
}
