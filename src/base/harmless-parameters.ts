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
    at: /\/(Feature|Map|Image)Server\b|\/rest\/services\b|arcgis\.com\//i,
    parameters: `id outfields outsr insr geometry geometrytype spatialrel returngeometry objectids
      orderbyfields resultoffset resultrecordcount returnz returnm spatialrefid time timerelation
      distance units relationparam resulttype geometryprecision maxallowableoffset gdbversion
      historicmoment featureencoding multipatchoption sqlformat cachehint quantizationparameters
      outstatistics groupbyfieldsforstatistics having havingclause returndistinctvalues
      returnidsonly returnuniqueidsonly returncountonly returnextentonly returnquerygeometry
      returncentroid returnenvelope returngeodetic returntruecurves returnexceededlimitfeatures
      applyvcsprojection datumtransformation defaultsr text`,
  },
  arcgisItems: {
    at: /\/home\/(item|webmap\/viewer)\.html|\/apps\/mapviewer\/|\/(datasets|maps)\/[^/]/i,
    parameters: `id sublayer webmap view sortorder sortfield location showtable geometry uiversion
      filters`,
  },
  ogc: {
    at: /[?&]service=w[a-z]{2,3}\b|\/(wfs|ows|wfsserver|mapserv|collections)\b/i,
    parameters: `service request typename typenames srsname maxfeatures startindex sortby cql_filter
      propertyname properties map acceptversions namespace namespaces resulttype featureid
      resourceid filter-lang filter-crs bbox-crs skipgeometry`,
  },
  socrata: {
    at: /\/(resource|api\/(v3\/)?views)\/|\/[a-z\d]{4}-[a-z\d]{4}\b/,
    parameters: `$select $where $order $group $having $limit $offset $q $query pagenumber pagesize
      bom no_mobile`,
  },
  ckan: {
    at: /\/api\/(3\/)?action\/|\/datastore\/|\/dataset\//,
    parameters: "id resource_id view_id inner_span filters bom",
  },
  google: {
    at: /^(docs|drive)\.google\.com\/|\/spreadsheets\/(u\/\d+\/)?d\//,
    parameters: "id gid single usp tqx range pli rtpof sd ouid widget headers",
  },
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
