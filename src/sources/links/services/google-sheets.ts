import { Problem } from "../../../base/problem.ts";
import { beside, filtersIn, parameterOf, withParameters } from "../address.ts";
import { download } from "../download.ts";
import type { Service } from "../service.ts";
import { refuseIfNotWhole } from "../whole-file.ts";

const SHEET = /^\/spreadsheets(?:\/u\/\d+)?\/d\/(?<published>e\/)?(?<id>[\w-]+)(?:\/(?<page>.*))?$/;

/** One tab if the link names it, and otherwise every tab. */
export const googleSheets: Service = {
  recognises: ({ pathname }) => SHEET.test(pathname),
  async open(url, job) {
    const { published, id, page } = SHEET.exec(url.pathname)?.groups ?? {};
    const gid = /[#&]gid=(\d+)/.exec(url.hash)?.[1] ?? parameterOf(url, "gid");
    const format = gid ? "csv" : "xlsx";
    const isQuery = page === "gviz/tq" && parameterOf(url, "tq", "sheet");
    const file =
      isQuery || parameterOf(url, "format", "output")
        ? withParameters(url, { gid })
        : published
          ? withParameters(beside(url, `/spreadsheets/d/e/${id}/pub`), {
              output: format,
              gid,
              single: gid && true,
            })
          : withParameters(beside(url, `/spreadsheets/d/${id}/export`), { format, gid });

    const reply = await download(file, job);
    if (/^\s*<(!doctype )?html/i.test(reply.ends))
      throw new Problem(
        "login_needed",
        "That sheet asks for a login. Share it with anyone who has the link, or download it and upload it.",
      );
    refuseIfNotWhole(reply);
    const doubts = isQuery
      ? [
          "In a query of a sheet, Google blanks each cell that differs in type from most of its column.",
        ]
      : [];
    return {
      about: { publisher: "Google Sheets" },
      doubts,
      filters: filtersIn(file, ["tq", "range"]),
      saved: reply.saved,
    };
  },
};
