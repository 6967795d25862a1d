import type { Level } from "../../../sources/overture/tables.ts";

export interface SizedDivision {
  name: string;
  level: Level;
  areaKm2: number;
}

/** People to the square kilometre. Paris has 20,000; all of Sydney's in the City of Sydney, 170,000. */
const CROWDED = 25_000;
/** Below this, a boundary of another level is much more than the town. */
const SPREAD_OUT = 1000;
/** Below these it is not the town at all. Beijing's region has 700, and New York's state 60. */
const MIN_DENSITY: Partial<Record<Level, number>> = { county: 50, macrocounty: 500, region: 500 };

const isPart = ({ level }: SizedDivision) => level.endsWith("hood");

/** Whether a boundary is neither far too small nor far too large for so many people. */
export function suits(division: SizedDivision, population: number): boolean {
  return (
    !isPart(division) &&
    isPossible(division, population) &&
    population / division.areaKm2 <= CROWDED
  );
}

export function isPossible({ level, areaKm2 }: SizedDivision, population: number): boolean {
  return population / areaKm2 >= (MIN_DENSITY[level] ?? 0);
}

/** Why the boundary may not be what people mean by the town. */
export function doubtOf(
  division: SizedDivision,
  town: string,
  population: number,
): string | undefined {
  const { name, level, areaKm2 } = division;
  const which = `The boundary is that of the ${level} ${name} (${formatArea(areaKm2)})`;
  if (isPart(division) || population / areaKm2 > CROWDED)
    return `${which}, which is small for ${town} and may be only its centre.`;
  if (level in MIN_DENSITY && population / areaKm2 < SPREAD_OUT)
    return `${which}, which reaches well beyond the town of ${town}.`;
  return undefined;
}

export function formatArea(squareKm: number): string {
  return `${squareKm.toLocaleString("en-US", { maximumFractionDigits: squareKm < 100 ? 2 : 0 })} km²`;
}
