import type { Path } from "../geometry/shapes.ts";

export type Heading = "forward" | "backward";

/** A rule holds where and when all of its scopes do. */
export interface Rule {
  /** In fractions of the segment's length. */
  between?: [number, number] | null;
  when?: {
    heading?: Heading | null;
    mode?: string[] | null;
    /** A purpose, such as `at_destination`. */
    using?: string[] | null;
    /** A status, such as `as_private`. */
    recognized?: string[] | null;
    during?: string | null;
    /** A height or a weight. */
    vehicle?: unknown[] | null;
  } | null;
}

export interface AccessRule extends Rule {
  access_type: "allowed" | "designated" | "denied";
}

export interface TurnBan extends Rule {
  /** Each junction, and the segment that is taken from it. */
  sequence: { connector_id: string; segment_id: string }[];
  final_heading?: Heading | null;
}

/** One of Overture's roads, under its names. Segments join only where they share a connector. */
export interface Segment {
  id: string;
  class: string | null;
  path: Path;
  connectors?: { connector_id: string; at: number }[] | null;
  access_restrictions?: AccessRule[] | null;
  speed_limits?: (Rule & { max_speed?: { value: number; unit: string } | null })[] | null;
  prohibited_transitions?: TurnBan[] | null;
  road_flags?: (Rule & { values: string[] | null })[] | null;
}
