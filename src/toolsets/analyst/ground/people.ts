/** A modelled number of people, in words. More digits would claim what a model cannot know. */
export const people = (amount: number) =>
  Number(Math.round(amount).toPrecision(3)).toLocaleString("en-US");
