import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import type { NeededSecret } from "../../src/wire/replays.ts";
import { api } from "../client/api.ts";
import { Button } from "../ui/button.tsx";
import { Notice, Progress } from "../ui/status.tsx";
import { Secrets, secretsIn } from "../work/secrets.tsx";
import { libraryChanged } from "./queries.ts";

/** Fetches a kept link again. `status` shows how that goes, and asks for the link's secrets. */
export function useRefresh(name: string) {
  const [needed, setNeeded] = useState<NeededSecret[]>([]);
  const refresh = useMutation({
    gcTime: 0,
    async mutationFn(given?: Record<string, string>) {
      const { secrets } = given
        ? { secrets: [] }
        : await api("GET /library/:name/secrets", { name });
      setNeeded(secrets);
      if (secrets.length > 0) return undefined;
      const refreshed = await api("POST /library/:name/refresh", {
        name,
        json: { secrets: given },
      });
      await libraryChanged();
      return refreshed;
    },
  });
  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    refresh.mutate(secretsIn(event.currentTarget, needed));
  }
  const { isPending, data, error } = refresh;
  const status = (
    <>
      {needed.length > 0 && (
        <form className="stack" onSubmit={submit}>
          <Secrets needed={needed} />
          <div className="dialog-actions">
            <Button variant="primary" type="submit">
              Fetch it
            </Button>
          </div>
        </form>
      )}
      {isPending && <Progress label={`Refreshing ${name}`} />}
      {error && <Notice tone="danger">It was not refreshed. {error.message}</Notice>}
      {data && (
        <div role="status">
          <Notice tone={data.changed ? "success" : "info"}>{data.display}</Notice>
        </div>
      )}
    </>
  );
  return { start: () => refresh.mutate(undefined), isBusy: isPending, status };
}
