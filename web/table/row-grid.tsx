import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import type { Column } from "../../src/wire/values.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/status.tsx";
import { formatCell, isNumeric } from "./cells.ts";
import { type Row, type RowQuery, type RowSource, useRows } from "./use-rows.ts";

import { useWidths } from "./use-widths.ts";

const ROW_HEIGHT = 30;

interface RowGridProps {
  label: string;
  source: RowSource;
  query: RowQuery;
  columns: Column[];
  headers: ReactNode;
  /** The first rows, to size the columns by. */
  sample: Row["cells"][];
  /** The stretch of the query's rows that can be scrolled through. */
  offset: number;
  length: number;
  selected: Set<number>;
  /** A place to bring into view. */
  revealed?: number;
  /** `from` is the place of the row picked before, when Shift asks for all between. */
  onPick?: (row: Row, place: number, from?: number) => void;
}

function Cells({ row, columns }: { row: Row; columns: Column[] }) {
  return columns.map((column) => {
    const cell = row.cells[column.name];
    const text = formatCell(cell, column);
    const whole = typeof cell === "number" ? String(cell) : text;
    return (
      <td key={column.name} className="truncate" title={whole} data-numeric={isNumeric(column)}>
        {text}
      </td>
    );
  });
}

/** Draws only the rows in view. One tab stop: the arrow keys move through the rows. */
export function RowGrid(props: RowGridProps) {
  const { label, source, query, columns, headers, offset, length, selected, revealed, onPick } =
    props;
  const scroller = useRef<HTMLDivElement>(null);
  const anchor = useRef<number>(undefined);
  const awaitingFocus = useRef<number>(undefined);
  const [cursor, setCursor] = useState(0);
  const virtualizer = useVirtualizer({
    count: length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 8,
    useFlushSync: false,
  });
  const places = virtualizer.getVirtualItems().map(({ index }) => index);
  const [first = 0, last = 0] = [places[0], places.at(-1)];
  const { rowAt, failed } = useRows(source, query, offset + first, offset + last);
  const inView = places.map((place) => rowAt(offset + place)?.cells ?? {});
  const widths = useWidths(columns, props.sample, inView);
  const tabStop = places.includes(cursor) ? cursor : virtualizer.range?.startIndex;

  const listing = JSON.stringify([query.sort, query.search, query.filters, offset]);
  useEffect(() => {
    if (listing) virtualizer.scrollToOffset(0);
  }, [listing, virtualizer]);
  useEffect(() => {
    if (revealed !== undefined) virtualizer.scrollToIndex(revealed);
  }, [revealed, virtualizer]);

  function pick(place: number, extend: boolean): void {
    const row = rowAt(offset + place);
    if (row) onPick?.(row, offset + place, extend ? anchor.current : undefined);
    anchor.current = offset + place;
    setCursor(place);
  }

  function onKeyDown(event: KeyboardEvent, place: number): void {
    const moves = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -10,
      PageDown: 10,
      Home: -length,
      End: length,
    };
    const move = Object.entries(moves).find(([key]) => key === event.key)?.[1];
    if (move === undefined && event.key !== " ") return;
    event.preventDefault();
    if (move === undefined) {
      pick(place, event.shiftKey);
      return;
    }
    const next = Math.min(Math.max(place + move, 0), length - 1);
    awaitingFocus.current = next;
    setCursor(next);
    virtualizer.scrollToIndex(next);
  }

  function takeFocus(element: HTMLElement | null, place: number): void {
    if (!element || awaitingFocus.current !== place) return;
    awaitingFocus.current = undefined;
    element.focus({ preventScroll: true });
  }

  const highest = Math.max(length, ...places.map((place) => rowAt(offset + place)?.number ?? 0));
  const numberWidth = 18 + 7 * Math.max(highest.toLocaleString().length, 2);
  const spacer = (rows: number) => <tbody aria-hidden style={{ height: rows * ROW_HEIGHT }} />;

  return (
    <>
      <div ref={scroller} className="grid">
        <table aria-label={label} aria-rowcount={length + 1}>
          <colgroup>
            <col style={{ width: numberWidth }} />
            {columns.map(({ name }, at) => (
              <col key={name} style={{ width: widths[at] }} />
            ))}
          </colgroup>
          <thead>
            <tr aria-rowindex={1}>
              <th className="grid-number" scope="col">
                <span className="visually-hidden">Row</span>
              </th>
              {headers}
              <td />
            </tr>
          </thead>
          {spacer(first)}
          <tbody>
            {places.map((place) => {
              const row = rowAt(offset + place);
              const isSelected = row && selected.has(row.number);
              return (
                <tr
                  key={place}
                  ref={(element) => takeFocus(element, place)}
                  aria-rowindex={place + 2}
                  aria-selected={onPick && isSelected}
                  tabIndex={place === tabStop ? 0 : -1}
                  onClick={(event) => pick(place, event.shiftKey)}
                  onMouseDown={(event) => event.shiftKey && event.preventDefault()}
                  onKeyDown={(event) => onKeyDown(event, place)}
                >
                  <td className="grid-number">
                    {row && (row.number + 1).toLocaleString()}
                    {isSelected && <span className="visually-hidden">, selected</span>}
                  </td>
                  {row ? (
                    <Cells row={row} columns={columns} />
                  ) : (
                    <td className="grid-waiting" colSpan={columns.length} />
                  )}
                  <td />
                </tr>
              );
            })}
          </tbody>
          {spacer(length - last - 1)}
        </table>
      </div>
      {failed && (
        <Notice
          tone="danger"
          action={
            <Button small onClick={() => failed.refetch()}>
              Try again
            </Button>
          }
        >
          {failed.error?.message}
        </Notice>
      )}
    </>
  );
}
