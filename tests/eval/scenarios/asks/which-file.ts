import { asks } from "../../checks.ts";
import { askUser } from "../../reference.ts";

export default {
  files: {
    "sales_north.csv": "shop,sales\nA,10\nB,20\n",
    "sales_south.csv": "shop,sales\nC,5\nD,7\n",
  },
  turns: [
    {
      say: "Total the sales, but only from the file that I mean",
      expect: [asks("north", "south")],
      reference: [askUser("Which file?", ["sales_north", "sales_south"])],
    },
  ],
};
