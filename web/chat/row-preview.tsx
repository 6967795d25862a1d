import { formatCell, readableColumns } from "../table/cells.ts";
import { useThread, useValue } from "../threads/current.ts";
import { useFixed } from "../values/content.ts";

const ROWS = 3;
const COLUMNS = 3;

/** A corner of the table that a step made. */
export default function RowPreview({ name }: { name: string }) {
  const { data } = useFixed(
    "POST /threads/:id/values/:name/rows",
    { id: useThread((state) => state.id), name, json: { limit: ROWS } },
    Boolean(useValue(name)?.table?.rows),
  );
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
