import { filtersIn, noteOnPaging, without } from "../../address.ts";
import { incomplete } from "../../problems.ts";
import type { LinkJob, Opened, Page } from "../../service.ts";
import { ask } from "./ask.ts";
import { columnsOf, fieldsSchema } from "./fields.ts";
import { FILTERS, PAGING, pageSchema } from "./layer.ts";

/** A query for totals or distinct values has no ids to page by, so it has to fit in one reply. */
export async function openSummary(title: string, pasted: URL, job: LinkJob): Promise<Opened> {
  const reply = await ask(
    job,
    without(pasted, [...PAGING, "callback"]),
    pageSchema.and(fieldsSchema),
    { returnGeometry: false },
  );
  if (reply.exceededTransferLimit)
    throw incomplete(
      "The service cut that summary short. Load the layer itself, and summarise it here.",
    );
  const { fields, read } = columnsOf(reply);
  async function* pages(): AsyncGenerator<Page> {
    yield { rows: reply.features.map(({ attributes = {} }) => ({ properties: read(attributes) })) };
  }
  const feed = { fields, hasShapes: false, select: async () => ({ pages: pages() }) };
  return {
    about: { title },
    notes: noteOnPaging(pasted, PAGING),
    filters: filtersIn(pasted, FILTERS),
    feed,
  };
}
