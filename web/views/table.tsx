import { useMemo, useState } from "react";
import type { RowPage } from "../../src/wire/rows.ts";
import { FIRST_VIEW_ROWS } from "../../src/wire/views.ts";
import { DataTable } from "../table/data-table.tsx";
import type { RowQuery, RowSource } from "../table/use-rows.ts";
import { titleOf } from "../ui/format.ts";
import { AskButton, Frame, readResource, startView, type ViewProps } from "./view.tsx";

function readRows(uri: string, request: object): Promise<RowPage> {
  return readResource(`${uri}/rows?request=${encodeURIComponent(JSON.stringify(request))}`);
}

function TableView({ item }: ViewProps<RowPage>) {
  const { uri, handle, value, content: first } = item;
  const [rows, onChange] = useState<number[]>([]);
  const [query, setQuery] = useState<RowQuery>({});
  const source = useMemo(
    (): RowSource => ({
      id: uri,
      async load(request) {
        const { offset, limit, search, sort, filters } = request;
        const isFirst =
          offset === 0 && limit === FIRST_VIEW_ROWS && !search && !sort?.length && !filters?.length;
        return isFirst ? first : readRows(uri, request);
      },
    }),
    [uri, first],
  );
  return (
    <Frame item={item} action={<AskButton {...{ handle, rows }} />}>
      <DataTable
        label={titleOf(value)}
        source={source}
        query={query}
        onQuery={(changes) => setQuery({ ...query, ...changes })}
        columns={first.columns}
        selection={{ rows, onChange }}
      />
    </Frame>
  );
}

void startView(TableView, ({ uri }) => readRows(uri, { limit: FIRST_VIEW_ROWS }));
