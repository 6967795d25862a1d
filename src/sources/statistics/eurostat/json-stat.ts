import { z } from "zod";

/** Only some positions are listed, or every one. */
const cells = <Cell>(cell: z.ZodType<Cell>) =>
  z.union([z.record(z.string(), cell.nullable()), z.array(cell.nullable())]);

/** A JSON-stat 2 data set: a cube, with the last dimension changing fastest. */
export const cubeSchema = z.object({
  label: z.string(),
  updated: z.string().optional(),
  id: z.array(z.string()),
  size: z.array(z.number()),
  value: cells(z.number()),
  status: cells(z.string()).optional(),
  dimension: z.record(
    z.string(),
    z.object({
      category: z.object({
        index: z.record(z.string(), z.number()),
        label: z.record(z.string(), z.string()).optional(),
      }),
    }),
  ),
});

export type Cube = z.output<typeof cubeSchema>;

export interface Category {
  code: string;
  label: string;
  /** What it adds to a cell's position. */
  offset: number;
}

export function categoriesOf({ id, size, dimension }: Cube, name: string): Category[] {
  const stride = size.slice(id.indexOf(name) + 1).reduce((product, each) => product * each, 1);
  const { index = {}, label } = dimension[name]?.category ?? {};
  return Object.entries(index)
    .map(([code, at]) => ({ code, label: label?.[code] ?? code, offset: at * stride }))
    .sort((a, b) => a.offset - b.offset);
}

/** The cell of these categories, where every other dimension has only one. */
export function cellAt(
  { value, status }: Cube,
  ...categories: Category[]
): { value?: number; status?: string } {
  const position = categories.reduce((sum, { offset }) => sum + offset, 0);
  const at = <Cell>(all: Record<number, Cell | null> = {}) => all[position] ?? undefined;
  return { value: at(value), status: at(status) };
}
