import { useMutation, useQuery } from "@tanstack/react-query";
import { FileDown, Link } from "lucide-react";
import { useState } from "react";
import { count } from "../../src/base/text.ts";
import { api, request } from "../client/api.ts";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { fileStem, saveFile } from "../ui/save-file.ts";
import { Loading, Notice, Spinner } from "../ui/status.tsx";
import { Links, useShares } from "./links.tsx";
import { type Choice, VisibleData } from "./visible-data.tsx";
import "./share-dialog.css";

export default function ShareDialog({ onClose }: { onClose: () => void }) {
  const id = useThread((state) => state.id);
  const title = useThread((state) => state.title);
  const [choice, setChoice] = useState<Choice>({ withhold: [], allow: [] });
  const shares = useShares(id);
  const contents = useQuery({
    queryKey: ["share-contents", id],
    queryFn: ({ signal }) => api("GET /threads/:id/shares/contents", { id, signal }),
    gcTime: 0,
  });
  const make = useMutation({
    async mutationFn(form: "link" | "file") {
      const sent = { id, json: { ...choice, seen: contents.data?.seen } };
      if (form === "link") {
        const share = await api("POST /threads/:id/shares", sent);
        await shares.refetch();
        return share.id;
      }
      const reply = await request("POST /threads/:id/shares/file", sent);
      saveFile(await reply.blob(), `${fileStem(title)}.html`);
      return null;
    },
    onError: () => contents.refetch(),
  });
  const { turns = 0, items = [], isLocal } = contents.data ?? {};
  const action = (form: "link" | "file") => ({
    variant: (form === "file") === isLocal ? ("primary" as const) : undefined,
    disabled: make.isPending,
    onClick: () => make.mutate(form),
  });
  const failure = contents.error ?? make.error;

  return (
    <Dialog title="Share" variant="wide" onClose={onClose}>
      {contents.isLoading && <Loading>Finding what it would show…</Loading>}
      {contents.data && (
        <>
          <p>
            A read-only copy of this conversation as it is now, with its map, its tables and the
            rows behind its figures. Anyone who has it can open it, with no login.
          </p>
          <section className="share-part">
            <h3 className="eyebrow">What becomes visible</h3>
            <VisibleData {...{ items, choice }} onChange={setChoice}>
              <strong>{count(turns, "question")}, with the answers and the method note</strong>
              <span className="hint">
                As written. A name or a figure that an answer quotes stays in it, even from a table
                that you withhold.
              </span>
            </VisibleData>
          </section>
          {isLocal && (
            <Notice>
              This server is on your own computer, so a link would open only here. Send the file
              instead: it works offline, but cannot be taken back.
            </Notice>
          )}
        </>
      )}
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      {contents.data && (
        <div className="dialog-actions share-actions">
          {make.isPending && <Spinner />}
          <Button icon={FileDown} {...action("file")}>
            Download as a file
          </Button>
          <Button icon={Link} {...action("link")}>
            Make a link
          </Button>
        </div>
      )}
      <Links threadId={id} made={make.data} />
    </Dialog>
  );
}
