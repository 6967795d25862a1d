import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import AutoDetectDecoderStream from "autodetect-decoder-stream";
import iconv from "iconv-lite";

export interface Text {
  chunks: AsyncIterable<string>;
  /** Known once the text has been read. */
  encoding(): string;
}

/** The only place where a file's bytes become text. `encoding` is the user's own choice. */
export function decode(file: string, encoding?: string): Text {
  const decoder = encoding
    ? iconv.decodeStream(encoding as iconv.Encoding)
    : new AutoDetectDecoderStream({ consumeSize: 1024 * 1024 });
  pipeline(createReadStream(file), decoder, () => {});
  return {
    chunks: decoder as AsyncIterable<string>,
    encoding: () => String(encoding ?? Reflect.get(decoder, "_detectedEncoding")),
  };
}
