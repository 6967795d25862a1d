import { withoutSecrets } from "../base/addresses.ts";
import { cut } from "../base/text.ts";
import type { Database } from "../postgres/database.ts";
import type { Thread } from "./threads.ts";

/** A thread that began with a link is titled with its address, until the data set's own title is known. */
export async function titleAfterLink(database: Database, { id, values }: Thread): Promise<void> {
  const loaded = (await values.list()).find(({ origin }) => origin.sources.at(-1)?.fetchedAt);
  const title = loaded?.origin.sources.at(-1)?.name;
  if (!title) return;
  await database.query(
    "UPDATE threads SET title = $2 WHERE id = $1 AND title ~* '^(https?|s3)://'",
    [id, cut(withoutSecrets(title), 80)],
  );
}
