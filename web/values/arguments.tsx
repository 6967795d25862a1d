import { Fragment } from "react";
import { humanize } from "../ui/format.ts";
import "./arguments.css";

/** What a tool was given. SQL stands apart, laid out as it was written. */
export function Arguments({ given }: { given: Record<string, unknown> }) {
  const { sql, ...rest } = given;
  const entries = Object.entries(rest).filter(([, value]) => value !== null && value !== "");
  return (
    <>
      {entries.length > 0 && (
        <dl className="arguments">
          {entries.map(([name, value]) => (
            <Fragment key={name}>
              <dt>{humanize(name)}</dt>
              <dd>{typeof value === "string" ? value : JSON.stringify(value)}</dd>
            </Fragment>
          ))}
        </dl>
      )}
      {typeof sql === "string" && <pre className="sql">{sql.trim()}</pre>}
    </>
  );
}
