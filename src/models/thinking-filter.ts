const OPENING = /(?<!`)<(think|thinking)>/;
const OPENINGS = ["<think>", "<thinking>"];

/** Takes `<think>…</think>` out of streamed text, wherever the chunks happen to be cut. */
export class ThinkingFilter {
  #pending = "";
  /** The last character let through: a tag after a backtick is being quoted. */
  #before = "";
  #thought: { opening: string; closing: string; searched: number } | undefined;

  push(delta: string): string {
    this.#pending += delta;
    let answer = "";
    while (this.#leaveThought()) {
      const tag = OPENING.exec(this.#before + this.#pending);
      if (!tag) {
        return (
          answer + this.#take(this.#pending.length - unfinishedMarker(this.#pending, OPENINGS))
        );
      }
      answer += this.#take(tag.index - this.#before.length);
      this.#pending = this.#pending.slice(tag[0].length);
      this.#thought = { opening: tag[0], closing: `</${tag[1]}>`, searched: 0 };
    }
    return answer;
  }

  /** A tag left open is unfinished thinking if the reply began with it, and else just a word. */
  end(): string {
    if (!this.#thought) return this.#pending;
    return this.#before ? this.#thought.opening + this.#pending : "";
  }

  #leaveThought(): boolean {
    if (!this.#thought) return true;
    const { closing, searched } = this.#thought;
    const at = this.#pending.indexOf(closing, searched - closing.length);
    this.#thought.searched = this.#pending.length;
    if (at < 0) return false;
    this.#pending = this.#pending.slice(at + closing.length);
    this.#thought = undefined;
    return true;
  }

  #take(length: number): string {
    const taken = this.#pending.slice(0, length);
    this.#pending = this.#pending.slice(length);
    const text = this.#before ? taken : taken.trimStart();
    this.#before = text.at(-1) ?? this.#before;
    return text;
  }
}

/** How many characters at the end of the text could be the start of one of the markers. */
export function unfinishedMarker(text: string, markers: string[]): number {
  const longest = Math.max(...markers.map((marker) => marker.length));
  for (let length = Math.min(longest, text.length); length > 0; length--) {
    if (markers.some((marker) => marker.startsWith(text.slice(-length)))) return length;
  }
  return 0;
}
