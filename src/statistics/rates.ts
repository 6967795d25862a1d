import { sum } from "simple-statistics";

/** Marshall's global empirical Bayes: a rate on a small base is drawn towards the overall one. */
export function smoothedRates(counts: number[], bases: number[]): number[] {
  const rates = counts.map((count, at) => count / (bases[at] as number));
  const exposure = sum(bases);
  const overall = sum(counts) / exposure;
  const spread = sum(rates.map((rate, at) => (bases[at] as number) * (rate - overall) ** 2));
  // Rates that vary less than chance would make them give no reason to leave the overall one.
  const prior = Math.max((spread - overall * bases.length) / exposure, 0);
  return rates.map((rate, at) => {
    const trust = prior / (prior + overall / (bases[at] as number));
    return trust * rate + (1 - trust) * overall;
  });
}

/** Benjamini and Hochberg's adjusted p-values: those up to α are discoveries at that rate. */
export function falseDiscoveryQ(ps: number[]): number[] {
  const largestFirst = ps.map((p, at) => ({ p, at })).sort((a, b) => b.p - a.p);
  const qs = ps.map(() => 1);
  let least = 1;
  for (const [place, { p, at }] of largestFirst.entries()) {
    least = Math.min(least, (p * ps.length) / (ps.length - place));
    qs[at] = least;
  }
  return qs;
}
