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
