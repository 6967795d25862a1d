import { useMutation } from "@tanstack/react-query";
import {
  Braces,
  Ellipsis,
  FileUp,
  History,
  Image,
  Layers,
  RefreshCw,
  Table2,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { count } from "../../src/base/text.ts";
import type { LibraryItem } from "../../src/wire/library.ts";
import { api, request } from "../client/api.ts";
import { currentThread } from "../threads/current.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Menu, MenuItem, MenuSeparator } from "../ui/menu.tsx";
import { Notice } from "../ui/status.tsx";
import { libraryChanged, sizeOfKept } from "./queries.ts";
import { useRefresh } from "./refresh.tsx";

const ICONS = { table: Table2, layer: Layers, image: Image, json: Braces };
const days = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A line breaks only between facts. */
function listed(facts: (string | false)[]): string {
  return facts.flatMap((fact) => (fact ? fact.replace(/\s/g, "\u00a0") : [])).join(" · ");
}

/** Brings it into the open thread, and makes it what the next message is about. */
async function open(name: string): Promise<void> {
  const thread = currentThread();
  const { id, precondition: headers } = thread;
  const copy = await api("POST /threads/:id/library/:name", { id, name, headers });
  await thread.refreshValues();
  void thread.presentMap.refresh();
  thread.referTo(copy.name);
  thread.inspect(copy.name);
}

interface RemoveProps {
  item: LibraryItem;
  /** Default: all. */
  version?: number;
  onClose: () => void;
}

function RemoveDialog({ item: { name, versions }, version, onClose }: RemoveProps) {
  const remove = useMutation({
    mutationFn: () => request("DELETE /library/:name", { name, query: { version } }),
    onSuccess: () => libraryChanged().then(onClose),
  });
  const all = versions.length > 1 ? `All ${count(versions.length, "version")} go` : "It goes";
  return (
    <Dialog title={`Remove ${version ? `version ${version} of ` : ""}${name}?`} onClose={onClose}>
      <p>{version ? "It goes" : all} for good. Conversations keep what they have already read.</p>
      {remove.error && <Notice tone="danger">{remove.error.message}</Notice>}
      <div className="dialog-actions">
        <Button onClick={onClose}>Keep it</Button>
        <Button variant="danger" disabled={remove.isPending} onClick={() => remove.mutate()}>
          Remove
        </Button>
      </div>
    </Dialog>
  );
}

interface ItemProps {
  item: LibraryItem;
  onOpened: () => void;
  onNewFile: () => void;
}

export function Item({ item, onOpened, onNewFile }: ItemProps) {
  const { name, kind, title, version, keptAt, link, versions, doubts } = item;
  const [showsVersions, setShowsVersions] = useState(false);
  const [removing, setRemoving] = useState<{ version?: number }>();
  const opening = useMutation({ mutationFn: open, onSuccess: onOpened });
  const refresh = useRefresh(name);
  const Icon = ICONS[kind];
  const facts = [
    sizeOfKept(item),
    `version ${version}`,
    link ? `checked ${moments.format(new Date(link.checkedAt))}` : days.format(new Date(keptAt)),
    doubts.length > 0 && count(doubts.length, "doubt"),
  ];
  const from = link ? link.url.replace(/^\w+:\/\//, "") : title;
  return (
    <li>
      <div className="library-item">
        <span className="library-icon" data-kind={kind}>
          <Icon />
        </span>
        <div className="library-text">
          <code className="truncate">{name}</code>
          <span className="hint truncate" title={from}>
            {from}
          </span>
          <span className="hint" title={doubts.join(" ")}>
            {listed(facts)}
          </span>
        </div>
        <div className="library-actions">
          {link && (
            <Button
              small
              icon={RefreshCw}
              aria-label={`Refresh ${name}`}
              disabled={refresh.isBusy}
              onClick={refresh.start}
            >
              Refresh
            </Button>
          )}
          <Button
            small
            aria-label={`Open ${name}`}
            disabled={opening.isPending}
            onClick={() => opening.mutate(name)}
          >
            Open
          </Button>
          <Menu trigger={<IconButton small icon={Ellipsis} label={`More for ${name}`} />}>
            <MenuItem icon={FileUp} onSelect={onNewFile}>
              New version from a file
            </MenuItem>
            <MenuItem
              icon={History}
              hint={String(versions.length)}
              onSelect={() => setShowsVersions(!showsVersions)}
            >
              {showsVersions ? "Hide versions" : "Show versions"}
            </MenuItem>
            <MenuSeparator />
            <MenuItem icon={Trash2} danger onSelect={() => setRemoving({})}>
              Remove
            </MenuItem>
          </Menu>
        </div>
      </div>
      {refresh.status}
      {opening.error && <Notice tone="danger">{opening.error.message}</Notice>}
      {showsVersions && (
        <ol className="library-versions" aria-label={`Versions of ${name}`}>
          {versions.map((each) => (
            <li key={each.version} className="row">
              <div className="library-text">
                <code className="truncate">
                  {name}_v{each.version}
                </code>
                <span className="hint">
                  {each.title} · {listed([sizeOfKept(each), moments.format(new Date(each.keptAt))])}
                </span>
              </div>
              <Button
                small
                variant="quiet"
                aria-label={`Open version ${each.version}`}
                onClick={() => opening.mutate(`${name}_v${each.version}`)}
              >
                Open
              </Button>
              <IconButton
                small
                icon={Trash2}
                label={`Remove version ${each.version}`}
                disabled={each.version === version}
                onClick={() => setRemoving(each)}
              />
            </li>
          ))}
        </ol>
      )}
      {removing && (
        <RemoveDialog
          item={item}
          version={removing.version}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </li>
  );
}
