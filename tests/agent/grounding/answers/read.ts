import { readFileSync } from "node:fs";

const MARK = /\{(?<sound>[^{}]+) => (?<wrong>[^{}]+) ! (?<kind>\w+)\}/;

/** A set's answers: `{scene, text}`, and for those with a seeded error `error: {kind, start, end}`. */
export function readAnswers(set) {
  const file = readFileSync(new URL(`${set}.txt`, import.meta.url), "utf8");
  const [_preface, ...sections] = file.split(/^# /m);
  return sections.flatMap((section) => {
    const [scene, ...entries] = section.split(/^~ /m).map((part) => part.trim());
    return entries.flatMap((entry) => {
      const { index: start, groups } = MARK.exec(entry);
      const { sound, wrong, kind } = groups;
      return [
        { scene, text: entry.replace(MARK, () => sound) },
        {
          scene,
          text: entry.replace(MARK, () => wrong),
          error: { kind, start, end: start + wrong.length },
        },
      ];
    });
  });
}
