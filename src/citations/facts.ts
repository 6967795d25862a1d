/** A column of a stored or built-in table. */
export interface Place {
  table: string;
  column: string;
}

/** A constant or a column that a value rests on. */
export interface Use {
  as: "operand" | "filter" | "order" | "limit" | "level" | "column" | "aggregate";
  value: number | string;
  /** The column itself, or the one that a constant is compared with for equality. */
  place?: Place;
  /** The comparison keeps the rows that are equal. */
  isMatch?: boolean;
  /** It is in the query of a stored table, not in the one being read. */
  isInherited?: boolean;
}

/** Where the values of an expression come from. */
export interface Fact {
  kind: "cell" | "count" | "worked";
  readsData: boolean;
  /** A literal other than 0 or 1 can be its value. */
  isTyped: boolean;
  /** The name that gives it a unit. */
  name?: string;
  place?: Place;
  uses: Use[];
}

export interface Relation {
  columns: (Fact & { label: string })[];
  /** Stands for columns that are not listed, as an outside table's are not. */
  rest?: Fact;
  /** False for VALUES, a range, or a SELECT with no FROM. */
  hasData: boolean;
  /** What chose its rows. */
  uses: Use[];
}

export const DATA: Fact = { kind: "cell", readsData: true, isTyped: false, uses: [] };
export const TYPED: Fact = { kind: "worked", readsData: false, isTyped: true, uses: [] };

export const usesOf = (parts: { uses: Use[] }[]): Use[] => [
  ...new Set(parts.flatMap(({ uses }) => uses)),
];

/** A value that is any one of these. */
export function either(parts: Fact[]): Fact {
  const readsData = parts.some((part) => part.readsData);
  const isTyped = parts.some((part) => part.isTyped);
  return { kind: "worked", readsData, isTyped, uses: usesOf(parts) };
}
