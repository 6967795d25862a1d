import { BookmarkPlus, LibraryBig } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import type { Value } from "../../src/wire/values.ts";
import { showDialog } from "../store/dialog.ts";
import { useThread } from "../threads/current.ts";
import { IconButton } from "../ui/button.tsx";
import { titleOf } from "../ui/format.ts";

const KeepDialog = lazy(() => import("./keep-dialog.tsx"));

export function LibraryButton() {
  return <IconButton icon={LibraryBig} label="Library" onClick={() => showDialog("library")} />;
}

export function KeepButton({ value }: { value: Value }) {
  const threadId = useThread((state) => state.id);
  const [isOpen, setOpen] = useState(false);
  const { name, kind, hash, replacedBy, origin, table } = value;
  if (kind === "json" || !hash || replacedBy) return null;
  const title = titleOf(value);
  const keeping = { threadId, value: name, title, columns: table?.columns, doubts: origin.doubts };
  const kept = origin.type === "library" ? String(origin.arguments.name) : undefined;
  return (
    <>
      <IconButton
        icon={BookmarkPlus}
        label={`Keep ${title} in the library`}
        onClick={() => setOpen(true)}
      />
      <Suspense>
        {isOpen && <KeepDialog keeping={keeping} name={kept} onClose={() => setOpen(false)} />}
      </Suspense>
    </>
  );
}
