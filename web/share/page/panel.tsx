import { X } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { count } from "../../../src/base/text.ts";
import type { CitedRows } from "../../../src/wire/claims.ts";
import type { SharedClaim, SharedValue } from "../../../src/wire/shares.ts";
import { Figures } from "../../chart/figures.tsx";
import { Picture } from "../../chart/picture.tsx";
import { isFigure } from "../../chart/plotly-figure.ts";
import VegaChart from "../../chart/vega-chart.tsx";
import { imageLegend } from "../../map/render/legend.ts";
import { LegendView } from "../../map/render/legend-view.tsx";
import { PartChoice, Verdict } from "../../panel/claim-verdict.tsx";
import { DataTable, type TableSelection } from "../../table/data-table.tsx";
import type { RowQuery } from "../../table/use-rows.ts";
import { Boundary } from "../../ui/boundary.tsx";
import { IconButton } from "../../ui/button.tsx";
import { titleOf } from "../../ui/format.ts";
import { Scroller } from "../../ui/scroller.tsx";
import { Empty, Notice } from "../../ui/status.tsx";
import { shapeOf } from "../../values/shape.ts";
import { Titled } from "../../values/titled.tsx";
import { heldRows } from "./held-rows.ts";
import { useReading } from "./reading.ts";

export interface Opened {
  claim?: SharedClaim;
  shared?: SharedValue;
}

/** The table, chart or picture that is open, or the figure that was pressed. */
export function Panel({ opened, onClose }: { opened: Opened; onClose(): void }) {
  const { claim, shared } = opened;
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    if (!opened || !(opener instanceof HTMLButtonElement)) return;
    heading.current?.focus({ preventScroll: true });
    return () => {
      if (document.activeElement === document.body) opener.focus({ preventScroll: true });
    };
  }, [opened]);
  return (
    <section
      className="share-panel"
      aria-label="Result"
      onKeyDown={({ key, defaultPrevented }) => key === "Escape" && !defaultPrevented && onClose()}
    >
      <header>
        <h2 ref={heading} className="truncate" tabIndex={-1}>
          {claim && `Where “${claim.text.replaceAll("*", "")}” comes from`}
          {shared && titleOf(shared.value)}
        </h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      <Boundary key={shared?.value.name ?? JSON.stringify(claim)} what="This result">
        {claim && <Figure claim={claim} />}
        {shared && <Result {...shared} />}
      </Boundary>
    </section>
  );
}

function Remarks({ children }: { children: ReactNode }) {
  return (
    <Scroller className="claim-verdict" label="Notes">
      {children}
    </Scroller>
  );
}

function Figure({ claim }: { claim: SharedClaim }) {
  const { snapshot, light } = useReading();
  const parts = snapshot.figures[claim.figure ?? -1]?.parts ?? [];
  const [chosen, setChosen] = useState(0);
  const part = parts[chosen];
  useEffect(() => {
    light(part?.name && part.rowNumbers ? { name: part.name, rows: part.rowNumbers } : undefined);
    return () => light(undefined);
  }, [part, light]);
  return (
    <>
      <Remarks>
        <Verdict claim={claim} advice="Ask its sender about it before you use it." />
      </Remarks>
      <PartChoice {...{ parts, chosen }} onChoose={setChosen} />
      {part && <Rows key={chosen} {...part} />}
      {claim.withheld && <Empty>Its query and rows are withheld by their owner.</Empty>}
    </>
  );
}

function Result({ value, content }: SharedValue) {
  const { theme, Plotly, lit, light } = useReading();
  const { name, table, image, notes, origin } = value;
  const label = titleOf(value);
  useEffect(() => () => light(undefined), [light]);
  const selection = {
    rows: lit?.name === name ? lit.rows : [],
    onChange: (rows: number[]) => light({ name, rows }),
  };

  function body(): ReactNode {
    if (content.type === "table") {
      const { columns = [], rows: total = 0 } = table ?? {};
      return <Rows title={label} rows={content.rows} {...{ columns, total, selection }} />;
    }
    if (content.type === "chart") return <VegaChart {...{ label, theme }} spec={content.spec} />;
    if (content.type === "image") {
      const caption = [image?.date, image?.credit].filter(Boolean).join(" · ");
      const legend = image?.legend && <LegendView legend={imageLegend(image.legend)} />;
      return <Picture url={content.url} {...{ label, caption, legend }} />;
    }
    const { document } = content;
    if (shapeOf(value) === "card") return <Figures card={document} />;
    if (Plotly && shapeOf(value) === "figure" && isFigure(document))
      return <Plotly {...{ label, theme }} figure={document} />;
    return (
      <Scroller className="share-document" label={label}>
        <pre>{JSON.stringify(document, null, 2)}</pre>
      </Scroller>
    );
  }

  const plain = notes.filter((note) => !origin.doubts.includes(note));
  return (
    <>
      {origin.doubts.length + plain.length > 0 && (
        <Remarks>
          {origin.doubts.length > 0 && (
            <Notice tone="warning">
              <Titled>{origin.doubts.join(" ")}</Titled>
            </Notice>
          )}
          {plain.length > 0 && (
            <p className="hint">
              <Titled>{plain.join(" ")}</Titled>
            </p>
          )}
        </Remarks>
      )}
      {content.type === "table" ? body() : <div className="share-body">{body()}</div>}
    </>
  );
}

type RowsProps = CitedRows["parts"][number] & { selection?: TableSelection };

function Rows({ title, columns, rows, total, selection }: RowsProps) {
  const source = useMemo(() => heldRows(columns, rows), [columns, rows]);
  const [query, setQuery] = useState<RowQuery>({});
  return (
    <>
      {rows.length < total && (
        <div className="claim-verdict">
          <Notice tone="warning">
            Only the first {rows.length.toLocaleString("en-US")} of {count(total, "row")} are here.
            Sorting and searching see no others.
          </Notice>
        </div>
      )}
      <div className="share-body">
        <DataTable
          label={title}
          {...{ source, columns, query, selection }}
          onQuery={(changes) => setQuery({ ...query, ...changes })}
        />
      </div>
    </>
  );
}
