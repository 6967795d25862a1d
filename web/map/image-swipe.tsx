import { currentThread, useThread } from "../threads/current.ts";
import { Divider, useSplit } from "./divider.tsx";
import { IMAGE_SPLIT, swipedEntries, type ThreadEntry } from "./scene.ts";

/** The divider between two of the thread's images. */
export function ImageSwipe({ entries }: { entries: ThreadEntry[] }) {
  const intent = useThread(({ map }) => map.intent);
  const sides = swipedEntries(intent, entries);
  return sides && <Swipe sides={sides} value={intent["plumbline:swipe"]?.value ?? 50} />;
}

function Swipe({ sides, value }: { sides: [ThreadEntry, ThreadEntry]; value: number }) {
  useSplit(IMAGE_SPLIT, { mode: "swipe", x: value / 100 });
  const datesDiffer = sides[0].detail !== sides[1].detail;
  const [left, right] = sides.map(({ title, detail }) => (datesDiffer ? detail : title));
  const move = (to: number) =>
    currentThread().map.look((intent) => {
      const swipe = intent["plumbline:swipe"];
      return swipe ? { ...intent, "plumbline:swipe": { ...swipe, value: to } } : intent;
    });
  return <Divider value={value} onChange={move} left={left} right={right} />;
}
