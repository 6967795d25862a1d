import { type FileMetaData, parquetMetadata } from "hyparquet";
import { readVarInt, readZigZagBigInt } from "hyparquet/src/thrift.js";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";

// A real footer describes some 25,000 column chunks, of which a question needs a few. Stepping over
// its bytes takes a tenth of the time, and of the memory, that parsing all of them does.

/** Thrift's compact types, and the ids that Parquet gives to the fields that are looked into. */
const [BYTE, DOUBLE, BINARY, LIST, STRUCT] = [3, 7, 8, 9, 12];
const [ROW_GROUPS, COLUMNS, META_DATA, COMPRESSED_SIZE] = [4, 1, 3, 7];
const LONG_LIST = 15;
const EMPTY_STRUCT = 0;

interface Span {
  start: number;
  end: number;
}

interface GroupOutline extends Span {
  /** One for each leaf of the schema, in its order. */
  chunks: (Span & { bytes: number })[];
}

/** Where each row group's and column chunk's description lies in a Parquet footer. */
export class FooterOutline {
  readonly groups: GroupOutline[] = [];
  readonly #footer: Uint8Array;
  readonly #reader: { view: DataView; offset: number };
  readonly #groupList: Span = { start: 0, end: 0 };

  constructor(footer: Uint8Array) {
    this.#footer = footer;
    this.#reader = {
      view: new DataView(footer.buffer, footer.byteOffset, footer.length),
      offset: 0,
    };
    this.#struct(ROW_GROUPS, () => {
      const span = this.#spanOf(() => this.#list(() => this.groups.push(this.#group())));
      Object.assign(this.#groupList, span);
    });
  }

  /** The metadata with only these groups. A column that is not wanted keeps its place, but is empty. */
  parse(groups: GroupOutline[], isWanted: (column: number) => boolean = () => true): FileMetaData {
    const writer = new ByteWriter();
    const copy = (start: number, end: number) =>
      writer.appendBytes(this.#footer.subarray(start, end));
    copy(0, this.#groupList.start);
    writer.appendUint8((LONG_LIST << 4) | STRUCT);
    writer.appendVarInt(groups.length);
    for (const { start, end, chunks } of groups) {
      copy(start, chunks[0]?.start ?? end);
      for (const [column, chunk] of chunks.entries()) {
        if (isWanted(column)) copy(chunk.start, chunk.end);
        else writer.appendUint8(EMPTY_STRUCT);
      }
      copy(chunks.at(-1)?.end ?? end, end);
    }
    // A footer ends with its own length and "PAR1".
    const { length } = this.#footer;
    copy(this.#groupList.end, length - 8);
    writer.appendUint32(writer.offset);
    copy(length - 4, length);
    return parquetMetadata(writer.getBuffer(), { geoparquet: false });
  }

  #group(): GroupOutline {
    const chunks: GroupOutline["chunks"] = [];
    const readChunk = () => {
      const start = this.#reader.offset;
      let bytes = 0;
      this.#struct(META_DATA, () =>
        this.#struct(COMPRESSED_SIZE, () => {
          bytes = Number(readZigZagBigInt(this.#reader));
        }),
      );
      chunks.push({ start, end: this.#reader.offset, bytes });
    };
    return { ...this.#spanOf(() => this.#struct(COLUMNS, () => this.#list(readChunk))), chunks };
  }

  #spanOf(read: () => void): Span {
    const start = this.#reader.offset;
    read();
    return { start, end: this.#reader.offset };
  }

  /** Steps over a struct, but for one field, which `read` takes. */
  #struct(wanted?: number, read?: () => void): void {
    for (let field = 0, header = this.#byte(); header !== 0; header = this.#byte()) {
      field = header >> 4 ? field + (header >> 4) : readVarInt(this.#reader) >> 1;
      if (field === wanted) read?.();
      // A boolean field's value is in its header.
      else if ((header & 15) >= BYTE) this.#skip(header & 15);
    }
  }

  #list(read: (type: number) => void): void {
    const header = this.#byte();
    const length = header >> 4 === LONG_LIST ? readVarInt(this.#reader) : header >> 4;
    for (let item = 0; item < length; item++) read(header & 15);
  }

  #skip(type: number): void {
    if (type === STRUCT) this.#struct();
    else if (type === LIST) this.#list((item) => this.#skip(item));
    else if (type <= BYTE) this.#byte();
    else if (type === DOUBLE) this.#advance(8);
    else if (type === BINARY) this.#advance(readVarInt(this.#reader));
    else readVarInt(this.#reader);
  }

  #advance(bytes: number): void {
    if (bytes < 0 || this.#reader.offset + bytes > this.#footer.length)
      throw new RangeError("The Parquet footer is damaged");
    this.#reader.offset += bytes;
  }

  #byte(): number {
    return this.#reader.view.getUint8(this.#reader.offset++);
  }
}
