// `/docs` needs a seventh of Swagger UI's package, so the build takes that part, with its licences.
import { cp } from "node:fs/promises";
import { packagePath } from "../src/base/package.ts";

const SCRIPT = "swagger-ui-bundle.js";

for (const file of [SCRIPT, `${SCRIPT}.LICENSE.txt`, "swagger-ui.css", "LICENSE", "NOTICE"])
  await cp(packagePath(`node_modules/swagger-ui-dist/${file}`), packagePath(`dist/docs/${file}`));
