import { currentThread, useThread } from "../threads/current.ts";
import { Divider, useSplit } from "./divider.tsx";
import { describeSide, IMAGE_SPLIT, type ThreadEntry } from "./scene.ts";

/** The divider between two of the thread's images. */
export function ImageSwipe({ sides }: { sides: [ThreadEntry, ThreadEntry] }) {
  const value = useThread(({ map }) => map.intent["plumbline:swipe"]?.value ?? 50);
  useSplit(IMAGE_SPLIT, { mode: "swipe", x: value / 100 });
  const datesDiffer = sides[0].detail !== sides[1].detail;
  const [left, right] = sides.map((side) =>
    describeSide([side], ({ title, detail }) => (datesDiffer && detail) || title),
  );
  const move = (to: number) =>
    currentThread().map.look((intent) => {
      const swipe = intent["plumbline:swipe"];
      return swipe ? { ...intent, "plumbline:swipe": { ...swipe, value: to } } : intent;
    });
  return <Divider value={value} onChange={move} left={left} right={right} />;
}
