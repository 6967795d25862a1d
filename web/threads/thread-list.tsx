import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../client/api.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { SearchBox } from "../ui/search-box.tsx";
import { Empty, Loading, Notice } from "../ui/status.tsx";
import { ThreadItem } from "./thread-item.tsx";
import "./thread-list.css";

const PAGE = 50;

export default function ThreadList({ onClose }: { onClose: () => void }) {
  const [search, setSearch] = useState("");
  const list = useInfiniteQuery({
    queryKey: ["threads", search],
    queryFn: ({ pageParam: offset, signal }) =>
      api("GET /threads", { query: { q: search, offset, limit: PAGE }, signal }),
    initialPageParam: 0,
    getNextPageParam: ({ total }, _pages, offset) => (offset + PAGE < total ? offset + PAGE : null),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const threads = list.data?.pages.flatMap((page) => page.threads);
  return (
    <Dialog title="Conversations" variant="drawer" onClose={onClose}>
      <SearchBox label="Search conversations" onSearch={setSearch} />
      {list.isPending && <Loading>Looking…</Loading>}
      {list.error && <Notice tone="danger">{list.error.message}</Notice>}
      {threads?.length === 0 && (
        <Empty>
          {search
            ? `No conversation mentions “${search}”.`
            : "Your conversations will be kept here."}
        </Empty>
      )}
      <div className="threads">
        <ul>
          {threads?.map((thread) => (
            <ThreadItem
              key={thread.threadId}
              thread={thread}
              onOpened={onClose}
              onChanged={list.refetch}
            />
          ))}
        </ul>
        {list.hasNextPage && (
          <Button variant="quiet" onClick={() => list.fetchNextPage()}>
            Show older ones
          </Button>
        )}
      </div>
    </Dialog>
  );
}
