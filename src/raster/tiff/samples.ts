export type Samples =
  | Uint8Array
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float32Array
  | Float64Array;

/** How numbers are laid out in decompressed bytes, in TIFF's own terms. */
export interface Layout {
  tileWidth: number;
  /** To a pixel. */
  samples: number;
  bits: number;
  /** 1 unsigned, 2 signed, 3 floating point. */
  format: number;
  predictor: number;
  littleEndian: boolean;
}

type View = new (buffer: ArrayBufferLike, offset: number, length: number) => Samples;

const TYPES: Record<string, View> = {
  "1:8": Uint8Array,
  "2:8": Int8Array,
  "1:16": Uint16Array,
  "2:16": Int16Array,
  "1:32": Uint32Array,
  "2:32": Int32Array,
  "3:32": Float32Array,
  "3:64": Float64Array,
};
const [DIFFERENCES, FLOATING_POINT] = [2, 3];

/** Reads whole rows of `bytes`, which it changes in place. */
export function samplesOf(bytes: Uint8Array, layout: Layout): Samples {
  const { bits, format, predictor, littleEndian } = layout;
  if (format === 1 && bits < 16 && bits !== 8) return unpacked(bytes, layout);
  const { buffer, byteOffset } = bytes;
  const count = bytes.length / (bits / 8);
  const Type = TYPES[`${format}:${bits}`];
  const Whole = format === 1 ? BigUint64Array : BigInt64Array;
  if (!Type && !(bits === 64 && format <= 2)) {
    throw new Error(`its numbers, of ${bits} bits, are of a type that cannot be read`);
  }
  if (predictor === FLOATING_POINT) regroup(bytes, layout);
  else if (!littleEndian && bits > 8) {
    Buffer.from(buffer, byteOffset, bytes.length)[`swap${bits as 16 | 32 | 64}`]();
  }
  if (predictor === DIFFERENCES) accumulate(bytes, layout);
  if (Type) return new Type(buffer, byteOffset, count);
  return Float64Array.from(new Whole(buffer as ArrayBuffer, byteOffset, count), Number);
}

/** Each value was stored as its difference from the one to its left, as an integer of its size. */
function accumulate(bytes: Uint8Array, { tileWidth, samples, bits }: Layout): void {
  const { buffer, byteOffset, length } = bytes;
  const rowLength = tileWidth * samples;
  if (bits === 8 && samples === 4) {
    accumulateFours(new Int32Array(buffer, byteOffset, length / 4), tileWidth);
  } else if (bits === 64) {
    const values = new BigUint64Array(buffer, byteOffset, length / 8);
    for (let at = 0; at < values.length; at++) {
      if (at % rowLength >= samples) values[at] = (values[at] ?? 0n) + (values[at - samples] ?? 0n);
    }
  } else {
    const Unsigned = TYPES[`1:${bits}`] ?? Uint8Array;
    addUp(new Unsigned(buffer as ArrayBuffer, byteOffset, length / (bits / 8)), rowLength, samples);
  }
}

function addUp(values: Samples, rowLength: number, stride: number): void {
  for (let start = 0; start < values.length; start += rowLength) {
    for (let first = start; first < start + stride; first++) {
      let sum = 0;
      for (let at = first; at < start + rowLength; at += stride) {
        sum = (sum + (values[at] ?? 0)) | 0;
        values[at] = sum;
      }
    }
  }
}

/** Four bytes at once. Adding without each one's top bit keeps a carry out of the next. */
function accumulateFours(pixels: Int32Array, width: number): void {
  const tops = 0x80808080 | 0;
  for (let start = 0; start < pixels.length; start += width) {
    let sum = 0;
    for (let at = start; at < start + width; at++) {
      const change = pixels[at] ?? 0;
      sum = ((sum & ~tops) + (change & ~tops)) ^ ((sum ^ change) & tops);
      pixels[at] = sum;
    }
  }
}

/** A row holds every number's highest byte, then every next byte, and so on, all as differences. */
function regroup(bytes: Uint8Array, { tileWidth, samples, bits }: Layout): void {
  const [count, size] = [tileWidth * samples, bits / 8];
  const row = new Uint8Array(count * size);
  for (let start = 0; start < bytes.length; start += row.length) {
    row.set(bytes.subarray(start, start + row.length));
    addUp(row, row.length, samples);
    for (let byte = 0; byte < size; byte++) {
      const from = (size - 1 - byte) * count;
      for (let at = 0; at < count; at++) bytes[start + at * size + byte] = row[from + at] ?? 0;
    }
  }
}

/** Values that do not fill whole bytes. Each row starts on a new byte. */
function unpacked(bytes: Uint8Array, { tileWidth, samples, bits }: Layout): Samples {
  const count = tileWidth * samples;
  const rowBytes = Math.ceil((count * bits) / 8);
  const values = new (bits < 8 ? Uint8Array : Uint16Array)((bytes.length / rowBytes) * count);
  for (let row = 0; row * rowBytes < bytes.length; row++) {
    for (let index = 0; index < count; index++) {
      const at = row * rowBytes + ((index * bits) >> 3);
      const three = ((bytes[at] ?? 0) << 16) | ((bytes[at + 1] ?? 0) << 8) | (bytes[at + 2] ?? 0);
      values[row * count + index] = (three >> (24 - bits - ((index * bits) & 7))) & (2 ** bits - 1);
    }
  }
  return values;
}
