import { count } from "../../src/base/text.ts";
import type { ReadingPreview } from "../../src/wire/files.ts";
import type { Reading } from "../../src/wire/reading.ts";
import type { Column } from "../../src/wire/values.ts";

type Types = NonNullable<Reading["types"]>;

const TYPES = { text: "Text", number: "Number", date: "Date" };

function kindOf({ type }: Column): keyof typeof TYPES | undefined {
  if (type === "VARCHAR") return "text";
  if (/^(DATE|TIMESTAMP)/.test(type)) return "date";
  return type === "BIGINT" || type === "DOUBLE" ? "number" : undefined;
}

interface PreviewProps {
  preview: ReadingPreview;
  /** A newer one is on its way. */
  isStale: boolean;
  types: Types;
  onType: (types: Types) => void;
}

/** The first rows as they would be read, with a choice of each column's type. */
export function PreviewTable({ preview, isStale, types, onType }: PreviewProps) {
  const { columns, cells, rows, setAside } = preview;
  const numbered = cells.map((row, number) => ({ row, number }));
  return (
    <figure className="reading-preview" aria-busy={isStale}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div tabIndex={0}>
        <table aria-label="Preview">
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column.name} data-kind={kindOf(column)}>
                  {column.name}
                  {kindOf(column) && (
                    <select
                      aria-label={`Type of ${column.name}`}
                      value={types[column.name] ?? kindOf(column)}
                      onChange={({ target }) =>
                        onType({ ...types, [column.name]: target.value as Types[string] })
                      }
                    >
                      {Object.entries(TYPES).map(([type, words]) => (
                        <option key={type} value={type}>
                          {words}
                        </option>
                      ))}
                    </select>
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {numbered.map(({ row, number }) => (
              <tr key={number}>
                {columns.map((column, at) => (
                  <td key={column.name} className="truncate" data-kind={kindOf(column)}>
                    {row[at]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <figcaption className="hint" role="status">
        {count(rows, "row")}
        {setAside.total > 0 && `, and ${setAside.total} set aside`}
        {preview.kind === "layer" ? ", on the map." : ", with no place on the map."}
      </figcaption>
    </figure>
  );
}
