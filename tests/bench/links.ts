// A layer is loaded from a fake ArcGIS by a real server, and then by GDAL, which pages it into a
// GeoPackage. Run with: npm run bench -- links
import { strictEqual } from "node:assert";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { crashes, startArcgis } from "../support/fake-arcgis.ts";
import { startProcess } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";

const PAGE_ROWS = 2000;

export async function benchmarkLinks(rows) {
  const layer = { ...crashes(rows, [-88, 30], 0.001), maxRecordCount: PAGE_ROWS };
  const arcgis = await startArcgis([layer]);
  // The fake's own search of every row would otherwise be most of the time.
  arcgis.intercept = ({ returnCountOnly, returnExtentOnly, resultOffset = 0 }) => {
    if (returnCountOnly || returnExtentOnly) return undefined;
    const end = Number(resultOffset) + PAGE_ROWS;
    const features = layer.features.slice(Number(resultOffset), end);
    return Response.json({
      ...layer,
      spatialReference: { wkid: 4326 },
      features,
      exceededTransferLimit: end < rows,
    });
  };
  const { env, remove } = await isolatedSettings();
  const server = await startProcess({ ...env, ALLOWED_DATA_HOSTS: arcgis.host });
  const run = promisify(execFile);
  async function timed(work) {
    const [start, before] = [performance.now(), arcgis.requests.length];
    await work();
    return {
      seconds: (performance.now() - start) / 1000,
      requests: arcgis.requests.length - before,
    };
  }
  try {
    const rounds = [];
    for (let round = 0; round < 3; round++) {
      const [thread, file] = [server.thread(), join(env.DATA_DIR, `${round}.gpkg`)];
      const ours = await timed(() => thread.call("load_url", { url: arcgis.layer() }));
      const query = `ESRIJSON:${arcgis.layer()}/query?where=1%3D1&outFields=*&f=json`;
      const gdal = await timed(() => run("ogr2ogr", [file, query, "-nln", "crashes"]));
      strictEqual((await thread.values())[0].table.rows, rows);
      strictEqual(
        Number(
          /Feature Count: (\d+)/.exec((await run("ogrinfo", ["-so", file, "crashes"])).stdout)[1],
        ),
        rows,
      );
      rounds.push({ ours, gdal, ratio: ours.seconds / gdal.seconds });
    }
    const { ours, gdal, ratio } = rounds.sort((a, b) => a.ratio - b.ratio)[1];
    return [
      {
        Rows: rows.toLocaleString("en-US"),
        "Plumbline, s": ours.seconds.toFixed(1),
        "ogr2ogr, s": gdal.seconds.toFixed(1),
        Ratio: ratio.toFixed(2),
        Requests: `${ours.requests} and ${gdal.requests}`,
      },
    ];
  } finally {
    await server.stop();
    await Promise.all([arcgis.close(), remove()]);
  }
}
