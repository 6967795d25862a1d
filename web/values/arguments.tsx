import { Fragment } from "react";
import { humanize } from "../ui/format.ts";
import { useTitles } from "./titled.tsx";
import "./arguments.css";

/** The statement among a call's arguments. A chart's `sql` may be only a table's handle. */
export function sqlOf({ sql }: Record<string, unknown>): string | undefined {
  return typeof sql === "string" && !sql.startsWith("@") ? sql : undefined;
}

/** What a tool was given. SQL stands apart, laid out as it was written. */
export function Arguments({ given }: { given: Record<string, unknown> }) {
  const sql = sqlOf(given);
  const titles = useTitles();
  function describe(value: unknown): string {
    if (Array.isArray(value) && value.every((item) => typeof item !== "object"))
      return value.map(describe).join(", ");
    if (typeof value !== "string") return JSON.stringify(value);
    const name = value.match(/^@state:(.+)/)?.[1];
    return name ? (titles.get(name) ?? name) : value;
  }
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
              <dd>{describe(value)}</dd>
            </Fragment>
          ))}
        </dl>
      )}
      {sql && <pre className="sql">{sql.trim()}</pre>}
    </>
  );
}
