import { DOUBLE, type DuckDBConnection, DuckDBScalarFunction } from "@duckdb/node-api";
import { poissonLimit } from "../../statistics/distributions.ts";
import { STATISTICS_MACROS } from "../statistics-macros.ts";

/** Adds the intervals of rates and the rules for margins of error. They need no extension. */
export async function addStatistics(connection: DuckDBConnection): Promise<void> {
  for (const side of ["low", "high"] as const) {
    connection.registerScalarFunction(
      DuckDBScalarFunction.create({
        name: `_poisson_${side}`,
        parameterTypes: [DOUBLE],
        returnType: DOUBLE,
        mainFunction(_info, input, output) {
          const counts = input.getColumnVector(0);
          for (let row = 0; row < input.rowCount; row++) {
            const count = counts.getItem(row) as number | null;
            const isKnown = count !== null && Number.isFinite(count);
            output.setItem(row, isKnown ? poissonLimit(side, count) : null);
          }
          output.flush();
        },
      }),
    );
  }
  await connection.run(STATISTICS_MACROS);
}
