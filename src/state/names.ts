/** Words that DuckDB does not accept as a bare table name. */
export type ReservedWords = ReadonlySet<string>;

/** "Stores (2024)" gives `stores_2024`: lower case, and usable in SQL without quotes. */
export function sqlName(text: string, reserved: ReservedWords): string {
  const words = text
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["data"];
  const name = [...words.join("_")].slice(0, 48).join("");
  if (/^\p{N}/u.test(name)) return `t_${name}`;
  return reserved.has(name) ? `${name}_data` : name;
}

/** `places_3` after `places_2`. With `bareFirst`, the first is `stores` and the next `stores_2`. */
export function nextName(stem: string, taken: readonly string[], bareFirst: boolean): string {
  const names = new Set(taken);
  if (bareFirst && !names.has(stem)) return stem;
  let number = bareFirst ? 2 : 1;
  while (names.has(`${stem}_${number}`)) number++;
  return `${stem}_${number}`;
}
