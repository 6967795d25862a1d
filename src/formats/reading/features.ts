import { geojsonToWkb } from "hyparquet-writer";
import { count } from "../../base/text.ts";
import { isMark } from "../columns/marks.ts";
import { type ShapeRepairs, tidyGeometry } from "./geometry.ts";
import { Stage } from "./stage.ts";
import type { Table } from "./table.ts";

/** Gathers records, each with its own keys and perhaps a shape, into one table. */
export class Features {
  readonly #stage: Stage;
  readonly #typed: boolean;
  readonly #columns = new Map<string, number>();
  readonly #numeric = new Set<number>();
  readonly #quoted = new Set<number>();
  readonly #counts = { malformed: 0, closed: 0, crossing: 0, raised: 0, flattened: 0 };
  #shapes = false;
  #hasOwnZ = false;

  /** `typed`: the format tells numbers from text, as JSON does and XML does not. */
  constructor(folder: string, { typed }: { typed: boolean }) {
    this.#stage = new Stage(folder);
    this.#typed = typed;
  }

  get rows(): number {
    return this.#stage.rows;
  }

  /** `shape` is null for a feature without one, and undefined for a plain record. */
  add(properties: Record<string, unknown>, shape?: unknown): void {
    const done: ShapeRepairs = {};
    const geometry = shape == null ? undefined : tidyGeometry(shape, done);
    this.#shapes ||= shape !== undefined;
    const counts = this.#counts;
    if (shape != null && !geometry) counts.malformed++;
    if (done.closedRing) counts.closed++;
    if (done.crossedDateLine) counts.crossing++;
    this.#hasOwnZ ||= "z" in properties;
    const entries = Object.entries(properties);
    if (typeof done.height === "number" && !("z" in properties)) {
      if (done.height) counts.raised++;
      entries.push(["z", done.height]);
    } else if (done.height) counts.flattened++;

    const cells: (string | null)[] = [];
    for (const [key, value] of entries) {
      if (value === undefined) continue;
      const column = this.#columns.get(key) ?? this.#columns.size;
      this.#columns.set(key, column);
      if (value === null) continue;
      cells[column] = typeof value === "object" ? JSON.stringify(value) : String(value);
      if (typeof value === "number") this.#numeric.add(column);
      else if (
        this.#typed &&
        typeof value === "string" &&
        !this.#quoted.has(column) &&
        !isMark(value)
      )
        this.#quoted.add(column);
    }
    this.#stage.add(this.rows + 1, cells, geometry && geojsonToWkb(geometry));
  }

  finish(part?: string): Table {
    const shapes = this.#shapes || this.#columns.size === 0;
    const table = this.#stage.finish({
      names: [...this.#columns.keys()],
      // Heights that are all 0 are only a format's padding.
      unused: this.#counts.raised || this.#hasOwnZ ? undefined : this.#columns.get("z"),
      numeric: [...this.#numeric],
      quoted: [...this.#quoted],
      shapes,
    });
    const { malformed, closed, crossing, raised, flattened } = this.#counts;
    const notes = [
      malformed &&
        `Could not read ${count(malformed, "shape")}, for missing or malformed coordinates.`,
      closed && `Closed an open ring in ${count(closed, "shape")}.`,
      crossing &&
        `Took ${count(crossing, "shape")} to cross the date line, not to go the long way round.`,
      raised && 'The third coordinate of the points is in the column "z".',
      flattened && `Left out the heights of ${count(flattened, "shape")}.`,
    ].filter((note) => typeof note === "string");
    return { ...table, part, notes: [...table.notes, ...notes] };
  }
}
