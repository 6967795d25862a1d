import { createHash } from "node:crypto";

export const LANGUAGES = ["en", "pt", "de", "es"];

/** Random choices that depend on `seed` alone. */
export function createDice(seed) {
  let rolls = 0;
  const fraction = () =>
    createHash("sha256").update(`${seed} ${rolls++}`).digest().readUInt32BE() / 2 ** 32;
  const whole = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  const pick = (items) => items[whole(0, items.length - 1)];
  const shuffle = (items) =>
    items
      .map((item) => [fraction(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);

  const used = new Set();
  /** An invented name. All have seven letters, so that none is part of another. */
  function name() {
    const letters = ["BDFGKLMNPRSTV", "aeiou", "lmnrsv", "aeio", "bdgkt", "aeiou", "lnrs"];
    const made = letters.map(pick).join("");
    if (used.has(made)) return name();
    used.add(made);
    return made;
  }

  return {
    whole,
    pick,
    shuffle,
    name,
    names: (length) => times(length, name),
    /** With this many decimals. */
    decimal: (least, most, digits) =>
      whole(least * 10 ** digits, most * 10 ** digits) / 10 ** digits,
  };
}

export const times = (length, make) => Array.from({ length }, (_, at) => make(at));
