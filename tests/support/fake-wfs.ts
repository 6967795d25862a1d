import { startFake } from "./fake-portals.ts";

export const wfsException = (text, status = 200) =>
  new Response(
    `<?xml version="1.0"?><ows:ExceptionReport xmlns:ows="o"><ows:Exception><ows:ExceptionText>${text}</ows:ExceptionText></ows:Exception></ows:ExceptionReport>`,
    { status },
  );

/**
 * A WFS with the faults that MapServer lacks, at `/wfs`. It gives 10 rows at most, and passes over
 * any `filter`. `quirks`: `noPaging`, `noCap` (it does not state the 10), `needsOrder`, `gml`
 * (the members to send, in place of GeoJSON), `latitudeFirst` (in GeoJSON) and `longitudeFirstBox`.
 */
export function startWfs(features) {
  return startFake({ features, quirks: {} }, (given, _path, { features, quirks }) => {
    const xml = (text) => new Response(`<?xml version="1.0"?>${text}`);
    if (given.request === "GetCapabilities")
      return xml(`<WFS_Capabilities version="2.0.0"><OperationsMetadata><Operation name="GetFeature">
        <Parameter name="outputFormat"><Value>${quirks.gml ? "GML32" : "GEOJSON"}</Value></Parameter></Operation>
        ${quirks.noCap ? "" : '<Constraint name="CountDefault"><DefaultValue>10</DefaultValue></Constraint>'}
        </OperationsMetadata><FeatureTypeList><FeatureType><Name>w:wells</Name><Title>Wells</Title>
        <WGS84BoundingBox><LowerCorner>3 50</LowerCorner><UpperCorner>8 54</UpperCorner></WGS84BoundingBox>
        </FeatureType></FeatureTypeList></WFS_Capabilities>`);
    if (given.typeNames !== "w:wells") return wfsException("Unknown type", 400);
    if (given.request === "DescribeFeatureType") {
      const types = {
        geom: "gml:PointPropertyType",
        well: "int",
        name: "string",
        kind: "string",
        code: "string",
        depth: "double",
        drilled: "date",
      };
      const elements = Object.entries(types).map(
        ([name, type]) => `<element name="${name}" type="${type}"/>`,
      );
      return xml(
        `<schema><element name="wells" type="w:T"/><complexType name="T">${quirks.gml ? "" : elements.join("")}</complexType></schema>`,
      );
    }
    if (quirks.needsOrder && given.startIndex && !given.sortBy)
      return wfsException("Cannot do natural order without a primary key", 400);

    const box = given.bbox?.split(",").map(Number) ?? [-180, -180, 180, 180];
    const [x, y] = quirks.longitudeFirstBox ? [0, 1] : [1, 0];
    const rows =
      quirks.gml ??
      features.filter(({ geometry: { coordinates } }) =>
        [x, y].every(
          (axis, at) => coordinates[at] >= box[axis] && coordinates[at] <= box[axis + 2],
        ),
      );
    if (given.resultType === "hits")
      return xml(
        `<FeatureCollection numberMatched="${quirks.noCap ? rows.length : Math.min(10, rows.length)}"/>`,
      );
    const page = rows
      .slice(quirks.noPaging ? 0 : Number(given.startIndex ?? 0))
      .slice(0, Math.min(10, given.count));
    if (quirks.gml)
      return xml(
        `<FeatureCollection>${page.map((member) => `<member>${member}</member>`).join("")}</FeatureCollection>`,
      );
    const written = page.map(({ id, properties, geometry }) => ({
      id: quirks.needsOrder ? `wells.fid-${Math.random()}` : `wells.${id}`,
      properties,
      geometry: {
        ...geometry,
        coordinates: quirks.latitudeFirst
          ? geometry.coordinates.toReversed()
          : geometry.coordinates,
      },
    }));
    return Response.json({ type: "FeatureCollection", features: written });
  });
}
