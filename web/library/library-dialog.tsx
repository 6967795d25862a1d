import { FileUp } from "lucide-react";
import { useState } from "react";
import { type Staged, useStaging } from "../files/staging.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { SearchBox } from "../ui/search-box.tsx";
import { Empty, Failed, Loading } from "../ui/status.tsx";
import { Item } from "./item.tsx";
import KeepDialog from "./keep-dialog.tsx";
import { useLibrary } from "./queries.ts";
import "./library.css";

/** A shorter list needs no search. */
const SEARCHED_FROM = 7;

export default function LibraryDialog({ onClose }: { onClose: () => void }) {
  const { data: items, error, refetch } = useLibrary();
  const [search, setSearch] = useState("");
  /** Files on their way in: one for each sheet or layer. */
  const [adding, setAdding] = useState<{ parts: Staged[]; name?: string }>({ parts: [] });
  const staging = useStaging();
  const add = (name?: string) => staging.choose((parts) => setAdding({ parts, name }));
  const [part, ...later] = adding.parts;
  const found = items?.filter(({ name, title }) =>
    `${name} ${title}`.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <Dialog title="Library" variant="wide" onClose={onClose}>
      <div className="library-top">
        <p className="grow">
          Files, links and results that all of your conversations know by name.
        </p>
        <Button icon={FileUp} disabled={staging.isBusy} onClick={() => add()}>
          Add a file
        </Button>
      </div>
      {staging.status}
      {items && items.length >= SEARCHED_FROM && (
        <SearchBox label="Search the library" onSearch={setSearch} />
      )}
      {error && <Failed onRetry={refetch}>{error.message}</Failed>}
      {!error && !items && <Loading>Looking…</Loading>}
      {found?.length === 0 && (
        <Empty>
          {search
            ? `Nothing is kept as “${search}”.`
            : "Nothing is kept yet. Add a file, or press the bookmark on a result. A link that you keep can be refreshed."}
        </Empty>
      )}
      {found && found.length > 0 && (
        <ul className="library" aria-label="Kept">
          {found.map((item) => (
            <Item key={item.name} item={item} onOpened={onClose} onNewFile={() => add(item.name)} />
          ))}
        </ul>
      )}
      {part && (
        <KeepDialog
          key={part.value}
          keeping={part}
          name={adding.name}
          onClose={() => setAdding({ parts: later })}
        />
      )}
    </Dialog>
  );
}
