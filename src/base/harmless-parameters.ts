interface Service {
  /** Tested on an address from its host on. */
  at: RegExp;
  /** In lower case. */
  parameters: string;
}

/**
 * The parameters that are known to say what to fetch, and never who is asking. Any other may be a
 * secret. A service adds a row; a short or general name belongs only in a row with a narrow `at`.
 */
const SERVICES: Record<string, Service> = {
  any: {
    at: /^/,
    parameters: `format f output outputformat type download dl raw export accesstype delimiter encoding
      version v lang language limit offset page count start end from to date datetime year month day
      start_date end_date bbox crs srs layer layers sheet dataset fields columns select where filter
      sort order q query search country utm_source utm_medium utm_campaign`,
  },
  arcgis: {
    at: /\/(Feature|Map|Image)Server\b|\/home\/item\.html|arcgis\.com\//i,
    parameters: `id outfields outsr insr geometry geometrytype spatialrel returngeometry objectids
      orderbyfields resultoffset resultrecordcount returnz returnm spatialrefid`,
  },
  ogc: {
    at: /[?&]service=w[a-z]{2,3}\b|\/(wfs|ows|collections)\b/i,
    parameters: `service request typename typenames srsname maxfeatures startindex sortby cql_filter
      propertyname properties map`,
  },
  socrata: {
    at: /\/(resource|api\/views)\//,
    parameters: "$select $where $order $group $having $limit $offset $q $query",
  },
  ckan: { at: /\/api\/3\/action\/|\/datastore\//, parameters: "id resource_id filters bom" },
  google: { at: /^(docs|drive)\.google\.com\//, parameters: "id gid single usp tqx range" },
  // A link holds a view of the map, and Worldview has no login.
  worldview: {
    at: /^(worldview\.earthdata\.nasa\.gov[/?]|(www\.)?earthdata\.nasa\.gov\/labs\/worldview)/,
    parameters: "*",
  },
};

const LISTS = Object.values(SERVICES).map(({ at, parameters }) => ({
  at,
  names: new Set(parameters.split(/\s+/)),
}));

/** Gives the test of one address's parameters. `address` starts at the host. */
export function harmlessAt(address: string): (parameter: string) => boolean {
  const lists = LISTS.filter(({ at }) => at.test(address));
  return (parameter) => {
    const name = parameter.toLowerCase().replace(/^%24/, "$");
    return lists.some(({ names }) => names.has(name) || names.has("*"));
  };
}
