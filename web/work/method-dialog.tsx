import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import Markdown from "../chat/markdown.tsx";
import { request, threadPath } from "../client/api.ts";
import { useWorkspace } from "../store/workspace.ts";
import { Button } from "../ui/button.tsx";
import { copyText } from "../ui/clipboard.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Loading, Notice } from "../ui/status.tsx";
import "./work.css";

/** The method behind one value, or with no name the whole thread. Code writes it, not a model. */
export default function MethodDialog({ name, onClose }: { name?: string; onClose: () => void }) {
  const path = useWorkspace(({ threadId }) => threadPath(threadId, "method"));
  const { data: note, error } = useQuery({
    queryKey: [path, name],
    queryFn: async ({ signal }) => (await request(path, { query: { value: name }, signal })).text(),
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
