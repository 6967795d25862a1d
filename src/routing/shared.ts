interface TypedArrayClass<Typed> {
  new (buffer: SharedArrayBuffer): Typed;
  BYTES_PER_ELEMENT: number;
}

/** A copy that every worker can read, with no further copy. */
export function shared<Typed extends { set(numbers: ArrayLike<number>): void }>(
  Class: TypedArrayClass<Typed>,
  numbers: ArrayLike<number>,
): Typed {
  const array = new Class(new SharedArrayBuffer(numbers.length * Class.BYTES_PER_ELEMENT));
  array.set(numbers);
  return array;
}
