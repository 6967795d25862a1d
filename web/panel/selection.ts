import { useMemo } from "react";
import { LAYERS } from "../../src/map/edits.ts";
import type { Value } from "../../src/wire/values.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { useFixed } from "../values/content.ts";
import { isMappable } from "../values/shape.ts";

const NONE: number[] = [];

export function useSelectedRows(name: string | undefined): number[] {
  return useThread(({ selection }) =>
    selection && selection.name === name ? selection.rows : NONE,
  );
}

/** Selects rows, and puts their layer on the map if it is not there to light them in. */
export function selectRows(value: Value, rows: number[]): void {
  const thread = currentThread();
  thread.select({ name: value.name, rows });
  const { map, viewedTurn } = thread.state;
  const isDrawn = map.intent[LAYERS].some(({ id, visible }) => visible && id === value.name);
  if (rows.length > 0 && viewedTurn === null && !isDrawn && isMappable(value))
    thread.map.show(value);
}

/** A chart's selected rows. Where they were worked out from a layer, it is that layer's selection. */
export function useChartSelection(table: Value): [number[], (rows: number[]) => void] {
  const asked = { id: useThread(({ id }) => id), name: table.name };
  const link = useFixed(
    "GET /threads/:id/values/:name/rows-behind",
    asked,
    !isMappable(table),
  ).data;
  const own = useSelectedRows(table.name);
  const onMap = useThread(({ selection }) => selection);
  const selected = useMemo(() => {
    const lit = new Set(onMap?.rows);
    const groups = (link?.groups ?? []).filter(
      ({ layer, behind }) => layer === onMap?.name && behind.some((row) => lit.has(row)),
    );
    return groups.length > 0 ? groups.flatMap(({ rows }) => rows) : own;
  }, [link, onMap, own]);

  function select(rows: number[]): void {
    const chosen = new Set(rows);
    const groups = link?.groups.filter((group) => group.rows.some((row) => chosen.has(row))) ?? [];
    const behind = [...new Set(groups.flatMap((group) => group.behind))].sort((a, b) => a - b);
    // A selection is of one table, so bars of several layers select the chart's own rows.
    const [name, ...others] = new Set(groups.map(({ layer }) => layer));
    const layer = behind.length > 0 && others.length === 0 && currentThread().value(name);
    selectRows(layer || table, layer ? behind : rows);
  }
  return [selected, select];
}
