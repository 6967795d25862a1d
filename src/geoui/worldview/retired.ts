const SUCCESSORS: Record<string, string[]> = {
  Coastlines_15m: [
    "Coastlines",
    "sedac_bound",
    "gpw-v3-coastlines",
    "antarctic_coastlines",
    "arctic_coastlines_3413",
  ],
  Reference_Labels_15m: ["Reference_Labels", "cartographic:00-global-labels"],
  Reference_Features_15m: [
    "Reference_Features",
    "cartographic:esri-administrative-boundaries_level-1",
  ],
  Graticule: [
    "ol_graticule",
    "antarctic_graticule",
    "arctic_graticule_3413",
    "polarview:graticuleN",
    "polarview:graticule3031_10x30",
  ],
  Land_Water_Map: ["land_water_map"],
  Land_Mask: ["land_mask"],
  GPW_Population_Density_2000: ["grump-v1-population-count_2000"],
  MODIS_Combined_Thermal_Anomalies_All: ["MODIS_Fires_All"],
  MODIS_Terra_Thermal_Anomalies_All: ["MODIS_Fires_Terra"],
  MODIS_Aqua_Thermal_Anomalies_All: ["MODIS_Fires_Aqua"],
  VIIRS_SNPP_Thermal_Anomalies_375m_Day: ["VIIRS_SNPP_Fires_375m_Day"],
  VIIRS_SNPP_Thermal_Anomalies_375m_Night: ["VIIRS_SNPP_Fires_375m_Night"],
};

const RETIRED = new Map(
  Object.entries(SUCCESSORS).flatMap(([id, olderIds]) => olderIds.map((older) => [older, id])),
);

const OLD_ORBIT = /^(.+?)(?:_Arctic|_Antarctic)?_Orbit_(Asc|Dsc)$/;

/** The id under which Worldview now lists a layer. */
export function currentId(id: string): string {
  const [, satellite, direction] = OLD_ORBIT.exec(id) ?? [];
  if (!satellite) return RETIRED.get(id) ?? id;
  const name = satellite === "Suomi_NPP" ? satellite : satellite.replaceAll("_", "-");
  return `OrbitTracks_${name}_${direction === "Asc" ? "Ascending" : "Descending"}`;
}
