import { asking, defineTool, z } from "plumbline";

export default {
  name: "asking",
  description: "Tools that need the user.",
  tools: [
    defineTool({
      name: "read_date",
      description: "Reads a date, once it knows which part is the day.",
      input: z.object({ date: z.string(), order: z.enum(["dmy", "mdy"]).optional() }),
      stores: { day: "json" },
      run({ date, order }) {
        if (order) return { message: "Read.", day: date.split("/")[order === "dmy" ? 0 : 1] };
        throw asking("ambiguous_date", {
          text: `Which comes first in ${date}?`,
          options: [
            { label: "The day", arguments: { order: "dmy" } },
            { label: "The month", arguments: { order: "mdy" } },
          ],
        });
      },
    }),
    defineTool({
      name: "post",
      description: "Sends a picture away, if the user agrees.",
      input: z.object({}),
      stores: { receipt: "json" },
      run(_input, context) {
        context.consent("post", "Send it to Example?");
        return { message: "Sent.", receipt: true };
      },
    }),
  ],
};
