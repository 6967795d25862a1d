/** A layer that is known without asking NASA. */
export interface KnownLayer {
  id: string;
  title: string;
  /** What people call it. */
  words: string;
  /** Whether it differs from one date to the next. */
  dated: boolean;
}

type Row = [id: string, title: string, words?: string];

const PICTURE = "satellite picture photo image imagery true colour color natural clouds";
const FALSE_COLOUR = "false colour color";
const NIGHT = "night lights nighttime city darkness";
const OUTAGE = `${NIGHT} power outage blackout`;
const SMOKE = "smoke haze air quality pollution particulates wildfire aod";
const FIRE = "fire fires wildfire hotspots burning active";
const SEA = "sea ocean water temperature sst warm";
const HEAT = "land ground temperature heat heatwave hot lst";
const GREEN = "vegetation greenness plants crops forest drought";
const BLOOM = "chlorophyll algae algal bloom phytoplankton ocean colour";

const STATIC_BASES: Row[] = [
  ["BlueMarble_NextGeneration", "Blue Marble", "cloudless earth basemap"],
  ["BlueMarble_ShadedRelief", "Blue Marble with shaded relief", "terrain basemap"],
  ["BlueMarble_ShadedRelief_Bathymetry", "Blue Marble with relief and bathymetry", "sea floor"],
  ["ASTER_GDEM_Color_Shaded_Relief", "Shaded relief in colour (ASTER)", "terrain hillshade"],
  ["ASTER_GDEM_Greyscale_Shaded_Relief", "Shaded relief in grey (ASTER)", "terrain hillshade"],
  ["Land_Water_Map", "Land and water", "plain basemap"],
  ["VIIRS_CityLights_2012", "Earth at night in 2012 (VIIRS)", NIGHT],
  ["World_Imagery", "World imagery (Esri)"],
];

const DATED_BASES: Row[] = [
  ["MODIS_Terra_CorrectedReflectance_TrueColor", "True colour (Terra MODIS)", `${PICTURE} smoke`],
  ["VIIRS_NOAA20_CorrectedReflectance_TrueColor", "True colour (NOAA-20 VIIRS)", PICTURE],
  ["VIIRS_NOAA21_CorrectedReflectance_TrueColor", "True colour (NOAA-21 VIIRS)", PICTURE],
  ["VIIRS_SNPP_CorrectedReflectance_TrueColor", "True colour (Suomi NPP VIIRS)", PICTURE],
  ["MODIS_Aqua_CorrectedReflectance_TrueColor", "True colour (Aqua MODIS)", PICTURE],
  ["MODIS_Terra_CorrectedReflectance_Bands721", "Bands 7-2-1 (Terra MODIS)", "burn scar flood"],
  ["MODIS_Aqua_CorrectedReflectance_Bands721", "Bands 7-2-1 (Aqua MODIS)", "burn scar flood"],
  ["MODIS_Terra_CorrectedReflectance_Bands367", "Bands 3-6-7 (Terra MODIS)", FALSE_COLOUR],
  ["VIIRS_Black_Marble", "Black Marble, yearly (VIIRS)", NIGHT],
  ...[
    ...["HARP2_PACE", "OCI_PACE", "MERIS_ENVISAT", "SEAWIFS_ORBVIEW-2_GAC"].map(
      (sensor) => `${sensor}_True_Color`,
    ),
    ...combine(
      ["Landsat_WELD"],
      ["Bands157", "Bands743", "TrueColor"].map((bands) => `CorrectedReflectance_${bands}`),
      ["Global_Annual", "Global_Monthly"],
    ),
    ...combine(["Landsat_WELD_NDVI_Global"], ["Annual", "Monthly"]),
    ...combine(
      ["MODIS_Terra", "MODIS_Aqua"],
      [
        "L2G_SurfaceReflectance_Bands143_Daily",
        ...combine(["L3_SurfaceReflectance"], ["Bands121", "Bands143", "Bands721"], ["8Day"]),
        ...combine(["SurfaceReflectance"], ["Bands121", "Bands143", "Bands721"]),
      ],
    ),
    "MODIS_Combined_L3_Nadir-BRDF_Daily",
    "MODIS_Combined_MAIAC_L2G_BidirectionalReflectance_Bands143",
    "MODIS_Combined_MAIAC_L3_IsotropicKernelParameters",
    ...combine(
      ["VIIRS_NOAA20", "VIIRS_NOAA21", "VIIRS_SNPP"],
      ["CorrectedReflectance"],
      ["BandsM11-I2-I1", "BandsM3-I3-M11"],
    ),
    ...combine(
      ["VIIRS_NOAA20", "VIIRS_SNPP"],
      ["SurfaceReflectance"],
      ["BandsI1-I2-I1", "BandsM11-M7-M5", "BandsM5-M4-M3"],
    ),
  ].map((id): Row => [id, id.replaceAll("_", " ")]),
];

const STATIC_OVERLAYS: Row[] = [
  ["Coastlines_15m", "Coastlines", "coast shoreline outline reference lines"],
  ["Reference_Features_15m", "Borders and roads", "boundaries countries states reference lines"],
  ["Reference_Labels_15m", "Place labels", "names reference"],
  ["Land_Mask", "Land mask"],
  ["SRTM_Color_Index", "Elevation (SRTM)", "height altitude terrain topography"],
  ["GPW_Population_Density_2020", "Population density in 2020 (GPW)", "people"],
  ["Agricultural_Lands_Croplands_2000", "Croplands in 2000", "farms agriculture"],
];

// biome-ignore format: a layer to a line
const DATED_OVERLAYS: Row[] = [
  ["MODIS_Combined_Value_Added_AOD", "Aerosol optical depth (Terra and Aqua MODIS)", SMOKE],
  ["MODIS_Terra_Aerosol", "Aerosol optical depth (Terra MODIS)", SMOKE],
  ["MODIS_Aqua_Aerosol", "Aerosol optical depth (Aqua MODIS)", SMOKE],
  ["MODIS_Terra_Aerosol_Optical_Depth_3km", "Aerosol optical depth, 3 km (Terra MODIS)", SMOKE],
  ["MODIS_Aqua_Aerosol_Optical_Depth_3km", "Aerosol optical depth, 3 km (Aqua MODIS)", SMOKE],
  ["MODIS_Combined_MAIAC_L2G_AerosolOpticalDepth", "Aerosol optical depth, 1 km (MAIAC)", SMOKE],
  ["VIIRS_NOAA20_AOT_Deep_Blue_Best_Estimate", "Aerosol optical thickness (NOAA-20 VIIRS)", SMOKE],
  ["VIIRS_SNPP_AOT_Deep_Blue_Best_Estimate", "Aerosol optical thickness (Suomi NPP VIIRS)", SMOKE],
  ["OMPS_NOAA20_NadirMapper_AerosolIndex_380", "Aerosol index (NOAA-20 OMPS)", "smoke plume ash dust"],
  ["OMPS_Aerosol_Index", "Aerosol index (OMPS)", "smoke plume ash dust"],
  ["AIRS_L2_Dust_Score_Day", "Dust score, day (AIRS)", "sand storm"],
  ["MERRA2_Dust_Surface_Mass_Concentration_Monthly", "Dust at the surface, monthly (MERRA-2)", "sand"],
  ["AIRS_L2_Carbon_Monoxide_500hPa_Volume_Mixing_Ratio_Day", "Carbon monoxide, day (AIRS)", "co"],
  ["AIRS_L2_Methane_400hPa_Volume_Mixing_Ratio_Day", "Methane, day (AIRS)", "ch4"],
  ["OMI_Nitrogen_Dioxide_Tropo_Column", "Nitrogen dioxide (OMI)", "no2 smog air pollution"],
  ["TROPOMI_L2_Nitrogen_Dioxide_Tropospheric_Column", "Nitrogen dioxide (TROPOMI)", "no2 smog air pollution"],
  ["OMPS_NOAA20_SO2_Lower_Troposphere", "Sulphur dioxide (NOAA-20 OMPS)", "sulfur volcano volcanic eruption"],
  ["OMPS_SO2_Lower_Troposphere", "Sulphur dioxide (OMPS)", "sulfur volcano volcanic eruption"],
  ["OMPS_Ozone_Total_Column", "Total ozone (OMPS)", "o3 hole"],
  ["MODIS_Combined_Thermal_Anomalies_All", "Fires and thermal anomalies (Terra and Aqua MODIS)", FIRE],
  ["VIIRS_NOAA20_Thermal_Anomalies_375m_All", "Fires and thermal anomalies (NOAA-20 VIIRS)", FIRE],
  ["VIIRS_NOAA21_Thermal_Anomalies_375m_All", "Fires and thermal anomalies (NOAA-21 VIIRS)", FIRE],
  ["VIIRS_NOAA20_Thermal_Anomalies_375m_Day", "Fires, day (NOAA-20 VIIRS)", FIRE],
  ["VIIRS_NOAA20_Thermal_Anomalies_375m_Night", "Fires, night (NOAA-20 VIIRS)", FIRE],
  ["VIIRS_SNPP_Thermal_Anomalies_375m_All", "Fires and thermal anomalies (Suomi NPP VIIRS)", FIRE],
  ["VIIRS_SNPP_Thermal_Anomalies_375m_Day", "Fires, day (Suomi NPP VIIRS)", FIRE],
  ["VIIRS_SNPP_Thermal_Anomalies_375m_Night", "Fires, night (Suomi NPP VIIRS)", FIRE],
  ["MODIS_Terra_Thermal_Anomalies_All", "Fires and thermal anomalies (Terra MODIS)", FIRE],
  ["MODIS_Aqua_Thermal_Anomalies_All", "Fires and thermal anomalies (Aqua MODIS)", FIRE],
  ["GHRSST_L4_MUR_Sea_Surface_Temperature", "Sea surface temperature (GHRSST MUR)", SEA],
  ["GHRSST_L4_MUR_Sea_Surface_Temperature_Anomalies", "Sea surface temperature anomaly (GHRSST MUR)", `${SEA} el nino marine heatwave`],
  ["MODIS_Aqua_L3_SST_Thermal_4km_Day_Monthly", "Sea surface temperature, monthly (Aqua MODIS)", SEA],
  ["MODIS_Terra_Land_Surface_Temp_Day", "Land surface temperature, day (Terra MODIS)", HEAT],
  ["MODIS_Terra_Land_Surface_Temp_Night", "Land surface temperature, night (Terra MODIS)", HEAT],
  ["MODIS_Aqua_Land_Surface_Temp_Day", "Land surface temperature, day (Aqua MODIS)", HEAT],
  ["MODIS_Terra_L3_Land_Surface_Temp_Monthly_Day", "Land surface temperature, monthly (Terra MODIS)", HEAT],
  ["MERRA2_2m_Air_Temperature_Monthly", "Air temperature at 2 m, monthly (MERRA-2)", "weather climate"],
  ["MODIS_Terra_NDSI_Snow_Cover", "Snow cover (Terra MODIS)", "snowpack"],
  ["MODIS_Aqua_NDSI_Snow_Cover", "Snow cover (Aqua MODIS)", "snowpack"],
  ["VIIRS_NOAA20_NDSI_Snow_Cover", "Snow cover (NOAA-20 VIIRS)", "snowpack"],
  ["VIIRS_SNPP_NDSI_Snow_Cover", "Snow cover (Suomi NPP VIIRS)", "snowpack"],
  ["MODIS_Terra_L3_Snow_Cover_Monthly_Average_Pct", "Snow cover, monthly (Terra MODIS)", "snowpack"],
  ["GHRSST_L4_MUR_Sea_Ice_Concentration", "Sea ice concentration (GHRSST MUR)", "arctic antarctic"],
  ["AMSRU2_Sea_Ice_Concentration_12km", "Sea ice concentration (AMSR2)", "arctic antarctic"],
  ["MODIS_Terra_L3_NDVI_16Day", "Vegetation index NDVI, 16 days (Terra MODIS)", GREEN],
  ["MODIS_Terra_L3_NDVI_Monthly", "Vegetation index NDVI, monthly (Terra MODIS)", GREEN],
  ["MODIS_Terra_NDVI_8Day", "Vegetation index NDVI, rolling 8 days (Terra MODIS)", GREEN],
  ["MODIS_Terra_L3_EVI_16Day", "Vegetation index EVI, 16 days (Terra MODIS)", GREEN],
  ["MODIS_Combined_L3_IGBP_Land_Cover_Type_Annual", "Land cover, yearly (MODIS)", "use"],
  ["VIIRS_NOAA20_DayNightBand_At_Sensor_Radiance", "Night-time radiance (NOAA-20 VIIRS)", OUTAGE],
  ["VIIRS_NOAA20_DayNightBand", "Night-time picture (NOAA-20 VIIRS)", OUTAGE],
  ["VIIRS_NOAA21_DayNightBand", "Night-time picture (NOAA-21 VIIRS)", OUTAGE],
  ["VIIRS_SNPP_DayNightBand_At_Sensor_Radiance", "Night-time radiance (Suomi NPP VIIRS)", OUTAGE],
  ["VIIRS_SNPP_GapFilled_BRDF_Corrected_DayNightBand_Radiance", "Night-time radiance, corrected for moonlight (Suomi NPP VIIRS)", OUTAGE],
  ["VIIRS_SNPP_DayNightBand_ENCC", "Night-time picture (Suomi NPP VIIRS)", NIGHT],
  ["VIIRS_Night_Lights", "Night lights, yearly (VIIRS)", NIGHT],
  ["IMERG_Precipitation_Rate", "Precipitation rate (IMERG)", "rain rainfall storm snowfall"],
  ["IMERG_Precipitation_Rate_30min", "Precipitation rate, 30 minutes (IMERG)", "rain rainfall storm"],
  ["MODIS_Combined_Flood_3-Day", "Flood, 3 days (MODIS)", "flooding inundation"],
  ["SMAP_L4_Analyzed_Surface_Soil_Moisture", "Surface soil moisture (SMAP)", "drought dry wet"],
  ["MODIS_Aqua_L2_Chlorophyll_A", "Chlorophyll a (Aqua MODIS)", BLOOM],
  ["OCI_PACE_Chlorophyll_a", "Chlorophyll a (PACE)", BLOOM],
  ["GOES-East_ABI_GeoColor", "GeoColor, 10 minutes (GOES-East)", "weather hurricane live"],
  ["GOES-West_ABI_GeoColor", "GeoColor, 10 minutes (GOES-West)", "weather hurricane live"],
  ["Himawari_AHI_Band13_Clean_Infrared", "Infrared, 10 minutes (Himawari)", "weather typhoon live"],
  ["OrbitTracks_Terra_Descending", "Terra's daytime orbit track", "overpass"],
];

/** Every way to take one part from each list, joined by underscores. */
function combine(...lists: string[][]): string[] {
  return lists.reduce((heads, tails) => heads.flatMap((head) => tails.map((t) => `${head}_${t}`)));
}

function layersOf(rows: Row[], dated: boolean): KnownLayer[] {
  return rows.map(([id, title, words = ""]) => ({ id, title, words, dated }));
}

/** All of Worldview's base layers and its common overlays. Of two alike, the usual one is first. */
export const KNOWN_LAYERS: readonly KnownLayer[] = [
  ...layersOf(DATED_OVERLAYS, true),
  ...layersOf(STATIC_OVERLAYS, false),
  ...layersOf(DATED_BASES, true),
  ...layersOf(STATIC_BASES, false),
];

const BASE_IDS = new Set([...DATED_BASES, ...STATIC_BASES].map(([id]) => id));

/** Worldview draws every base layer beneath every overlay. */
export function isBaseLayer(id: string): boolean {
  return BASE_IDS.has(id);
}
