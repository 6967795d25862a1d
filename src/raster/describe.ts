import { type Dataset, openFiles } from "./dataset.ts";
import type { Host } from "./host.ts";
import { type Band, isClassed, type Meaning } from "./tiff/bands.ts";

/** What a single file says of each of its bands. */
export async function describeBands(
  { dataset }: { dataset: Dataset },
  host: Host,
): Promise<(Band & Meaning)[]> {
  const { tiffs } = await openFiles(dataset, [], host);
  return tiffs.flatMap((tiff) =>
    tiff.bands.map((band, at) => ({
      ...band,
      isClassed: isClassed(tiff, at),
      classNames: tiff.classNames,
    })),
  );
}
