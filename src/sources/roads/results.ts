import { type BasicType, type ColumnSource, parquetWriteFile } from "hyparquet-writer";
import type { Gaps, TravelArea, Trip } from "../../routing/jobs.ts";

export function writeAreas(filename: string, areas: TravelArea[], gaps: Gaps): void {
  write(filename, areas, {
    place_row: ["INT32", ({ row }) => row],
    minutes: ["DOUBLE", ({ minutes }) => minutes],
    gap: ["DOUBLE", ({ row }) => (row === null ? null : gaps[row])],
    shape: ["BYTE_ARRAY", ({ shape }) => shape],
  });
}

export function writeTrips(filename: string, trips: Trip[], fromGaps: Gaps, toGaps: Gaps): void {
  write(filename, trips, {
    from_row: ["INT32", ({ from }) => from],
    to_row: ["INT32", ({ to }) => to],
    seconds: ["DOUBLE", ({ seconds }) => seconds],
    meters: ["DOUBLE", ({ meters }) => meters],
    start_gap: ["DOUBLE", ({ from }) => fromGaps[from]],
    end_gap: ["DOUBLE", ({ to }) => toGaps[to]],
    shape: ["BYTE_ARRAY", ({ shape }) => shape],
  });
}

/** The file is read once, so nothing is spent on making it small. */
function write<Row>(
  filename: string,
  rows: Row[],
  columns: Record<string, [BasicType, (row: Row) => unknown]>,
): void {
  const columnData = Object.entries(columns).map(
    ([name, [type, cellOf]]): ColumnSource => ({
      name,
      type,
      data: rows.map((row) => cellOf(row) ?? null),
      nullable: true,
      encoding: "PLAIN",
    }),
  );
  parquetWriteFile({ filename, columnData, codec: "UNCOMPRESSED", statistics: false });
}
