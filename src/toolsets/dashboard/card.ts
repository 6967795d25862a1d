import { z } from "zod";
import { cellsOf, isRecord, parseJson } from "../../base/json.ts";
import { count } from "../../base/text.ts";
import { Draft } from "../../state/drafts.ts";
import { defineTool } from "../../tools/tool.ts";
import { invalidArguments, itemsOf, namedValues, record, sharedInput, unwrap } from "./data.ts";

const MAX_FIGURES = 50;

interface Figure {
  label?: string;
  value: string;
  color?: string;
  icon?: string;
}

export const createCard = defineTool({
  name: "create_card",
  title: "Lay out figures",
  description: "Show a few headline figures on a card. data is [{label, value, color?, icon?}].",
  input: z.object({
    data: z.union([z.array(record), record, z.string(), z.number()]).optional(),
    ...sharedInput,
    description: z.string().max(2000).optional(),
  }),
  stores: { card: "json" },
  offered: "on_demand",
  async run(input, context) {
    const { title, description, data: given } = input;
    const named = await namedValues(input, context);
    const parsed =
      typeof given === "string" && /^\s*[[{]/.test(given) ? parseJson(given) : undefined;
    const items = named.length
      ? await itemsOf(undefined, named, context)
      : unwrap(parsed ?? given ?? []);
    const data = items.flatMap((item) => figuresOf(item, items.length));
    if (data.length > MAX_FIGURES) {
      throw invalidArguments(
        `A card holds ${MAX_FIGURES} figures at most, not ${count(data.length, "figure")}.`,
        "Use create_data_table.",
      );
    }
    return {
      message: `Made a card of ${count(data.length, "figure")}.`,
      card: Draft.json({ title, description, data }, { title }),
    };
  },
});

/** A record is one figure; but a lone record with no `value` has a figure in each field. */
function figuresOf(item: unknown, items: number): Figure[] {
  if (!isRecord(item)) return [{ value: text(item) }];
  if ("value" in item) {
    const [label, color, icon] = [item.label ?? item.name, item.color, item.icon].map((part) =>
      part == null ? undefined : text(part),
    );
    return [{ label, value: text(item.value), color, icon }];
  }
  const entries = cellsOf(item);
  if (items === 1) return entries.map(([label, value]) => ({ label, value: text(value) }));
  const [label, value] = entries.map(([, cell]) => cell);
  if (entries.length === 2) return [{ label: text(label), value: text(value) }];
  throw invalidArguments("Each of a card's records needs a label and a value.");
}

function text(part: unknown): string {
  if (part == null) return "no data";
  return typeof part === "object" ? JSON.stringify(part) : String(part);
}
