import { useQuery } from "@tanstack/react-query";
import type { RowPage } from "../../src/wire/rows.ts";
import { api, threadPath } from "../client/api.ts";
import { useValue, useWorkspace } from "../store/workspace.ts";
import { formatCell, readableColumns } from "../table/cells.ts";

const ROWS = 3;
const COLUMNS = 3;

/** A corner of the table that a step made. */
export default function RowPreview({ name }: { name: string }) {
  const path = useWorkspace(({ threadId }) => threadPath(threadId, "values", name, "rows"));
  const { data } = useQuery({
    queryKey: [path, "preview"],
    queryFn: ({ signal }) => api<RowPage>(path, { json: { limit: ROWS }, signal }),
    enabled: Boolean(useValue(name)?.table?.rows),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const columns = readableColumns(data?.columns ?? []).slice(0, COLUMNS);
  if (!data || columns.length === 0) return null;
  return (
    <table className="row-preview" aria-label={`First rows of ${name}`}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.name} className="truncate">
              {column.name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {data.rows.map((row, index) => (
          <tr key={data.rowNumbers[index]}>
            {columns.map((column) => (
              <td key={column.name} className="truncate">
                {formatCell(row[column.name], column)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
