import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { LRUCache } from "lru-cache";
import { touch, writeAtomically } from "../base/files.ts";
import type { Engine } from "./engine.ts";
import { INDEX_VERSION, writeTileIndex } from "./tile-index.ts";
import { drawTile, findStandOuts, type TileAddress, type TileContent } from "./tiles.ts";

const CACHE_BYTES = 64e6;
const CACHED_LOOKS = 200;

export interface TileLayer extends TileContent {
  /** Of the layer's content, which never changes. */
  hash: string;
}

/** Gives a gzipped tile, or no bytes where there is nothing. */
export type Tiles = (
  layer: TileLayer,
  address: TileAddress,
  signal?: AbortSignal,
) => Promise<Uint8Array<ArrayBuffer>>;

export function createTiles(engine: Engine, cacheDir: string): Tiles {
  const drawn = new LRUCache<string, Uint8Array<ArrayBuffer>>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (tile, key) => tile.length + key.length,
  });
  const standOuts = new LRUCache<string, number[], { layer: TileLayer; index: string }>({
    max: CACHED_LOOKS,
    ignoreFetchAbort: true,
    fetchMethod: (_look, _stale, { context }) =>
      findStandOuts(engine, context.index, context.layer),
  });
  const indexing = new Map<string, Promise<void>>();

  /** Shared by all who wait for it, so it is not stopped when one of them leaves. */
  async function indexOf({ hash, table }: TileLayer): Promise<string> {
    const file = join(cacheDir, "tiles", `${hash}.${INDEX_VERSION}.parquet`);
    const ensure = async () => {
      if (touch(file)) return;
      await writeAtomically(file, (path) => writeTileIndex(engine, table, path));
    };
    if (!indexing.has(hash))
      indexing.set(
        hash,
        ensure().finally(() => indexing.delete(hash)),
      );
    await indexing.get(hash);
    return file;
  }

  return async (layer, address, signal) => {
    const look = JSON.stringify({ ...layer, table: undefined });
    const key = JSON.stringify(address) + look;
    const known = drawn.get(key);
    if (known) return known;
    const index = await indexOf(layer);
    const plain = await drawTile(
      engine,
      { ...layer, index },
      () => standOuts.forceFetch(look, { context: { layer, index } }),
      address,
      signal,
    );
    const tile = new Uint8Array(plain.length ? await promisify(gzip)(plain) : []);
    drawn.set(key, tile);
    return tile;
  };
}
