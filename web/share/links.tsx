import { useMutation, useQuery } from "@tanstack/react-query";
import { Code, Copy } from "lucide-react";
import { useCallback } from "react";
import { count } from "../../src/base/text.ts";
import type { Share } from "../../src/wire/shares.ts";
import { api, request } from "../client/api.ts";
import { notify, notifyFailure } from "../store/toasts.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { copyText } from "../ui/clipboard.ts";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function useShares(id: string) {
  return useQuery({
    queryKey: ["shares", id],
    queryFn: ({ signal }) => api("GET /threads/:id/shares", { id, signal }),
    gcTime: 0,
  });
}

/** The links that are open. `made` is the one that was made just now. */
export function Links({ threadId, made }: { threadId: string; made?: string | null }) {
  const { data, refetch } = useShares(threadId);
  const end = useMutation({
    mutationFn: (share: string) =>
      request("DELETE /threads/:id/shares/:share", { id: threadId, share }),
    onSuccess: () => notify("The link no longer opens"),
    onError: notifyFailure,
    onSettled: () => refetch(),
  });
  const select = useCallback((input: HTMLInputElement | null) => input?.focus(), []);
  if (!data?.shares.length) return null;
  return (
    <section className="share-part">
      <h3 className="eyebrow">Open links</h3>
      <ul className="stack">
        {data.shares.map((share) => (
          <li key={share.id} className="share-link">
            <input
              ref={share.id === made ? select : undefined}
              className="input"
              aria-label="Link"
              readOnly
              value={share.url}
              onFocus={({ target }) => target.select()}
            />
            <Button icon={Copy} onClick={() => copyText(share.url)}>
              Copy
            </Button>
            <IconButton
              icon={Code}
              label="Copy the code to embed it"
              onClick={() => copyText(embedCode(share))}
            />
            <p className="hint">
              {when.format(new Date(share.createdAt))} · {count(share.turns, "question")}
              {share.withheld.length > 0 && ` · ${share.withheld.length} withheld`}
            </p>
            <Button
              small
              variant="quiet"
              disabled={end.isPending}
              onClick={() => end.mutate(share.id)}
            >
              End this link
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}

function embedCode({ url }: Share): string {
  const frame = Object.assign(document.createElement("iframe"), {
    src: url,
    title: "Map, tables and sources",
    width: "100%",
    height: "640",
  });
  return frame.outerHTML;
}
