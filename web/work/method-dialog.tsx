import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import Markdown from "../chat/markdown.tsx";
import { request } from "../client/api.ts";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { copyText } from "../ui/clipboard.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Loading, Notice } from "../ui/status.tsx";
import "./work.css";

/** The method behind one value, or with no name the whole thread. Code writes it, not a model. */
export default function MethodDialog({ name, onClose }: { name?: string; onClose: () => void }) {
  const id = useThread((state) => state.id);
  const { data: note, error } = useQuery({
    queryKey: ["method", id, name],
    queryFn: async ({ signal }) =>
      (await request("GET /threads/:id/method", { id, query: { value: name }, signal })).text(),
    gcTime: 0,
  });
  return (
    <Dialog title="Method note" variant="wide" onClose={onClose}>
      {error && <Notice tone="danger">{error.message}</Notice>}
      {!error && !note && <Loading>Writing it from the steps…</Loading>}
      {note && (
        <>
          <div className="row">
            <p className="hint grow">Written from the steps that ran, not by a model.</p>
            <Button icon={Copy} onClick={() => copyText(note)}>
              Copy
            </Button>
          </div>
          <div className="prose method-note">
            <Markdown text={note} claims={[]} />
          </div>
        </>
      )}
    </Dialog>
  );
}
