/** Turns GeoIntents into NASA Worldview permalinks, and permalinks into GeoIntents. */
export { type AdapterOptions, createWorldviewAdapter, type WorldviewAdapter } from "./adapter.ts";
export { findWorldviewLink } from "./link.ts";
export { type ReadLink, readWorldviewLink } from "./read.ts";
export { type BinEdges, type WriteOptions, type WrittenLink, writeWorldviewLink } from "./write.ts";
