import { Fragment } from "react";
import { humanize } from "../ui/format.ts";
import "./arguments.css";

/** The statement among a call's arguments. A chart's `sql` may be only a table's handle. */
export function sqlOf({ sql }: Record<string, unknown>): string | undefined {
  return typeof sql === "string" && !sql.startsWith("@") ? sql : undefined;
}

/** What a tool was given. SQL stands apart, laid out as it was written. */
export function Arguments({ given }: { given: Record<string, unknown> }) {
  const sql = sqlOf(given);
  const entries = Object.entries(given).filter(
    ([name, value]) => name !== "title" && value !== null && value !== "" && value !== sql,
  );
  return (
    <>
      {entries.length > 0 && (
        <dl className="arguments">
          {entries.map(([name, value]) => (
            <Fragment key={name}>
              <dt>{humanize(name)}</dt>
              <dd>
                {typeof value === "string" ? value.replace(/^@state:/, "") : JSON.stringify(value)}
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
      {sql && <pre className="sql">{sql.trim()}</pre>}
    </>
  );
}
