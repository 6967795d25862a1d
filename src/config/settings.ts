import { z } from "zod";

const text = (meaning: string) => z.string().optional().describe(meaning);

const httpUrl = z
  .url({ protocol: /^https?$/, error: "an http:// or https:// address" })
  .transform((url) => url.replace(/\/+$/, ""));

const address = (meaning: string) => httpUrl.optional().describe(meaning);

/** As for curl, the scheme may be left out. */
const proxy = (meaning: string) =>
  z
    .string()
    .transform((value) => (value.includes("://") ? value : `http://${value}`))
    .pipe(
      z.url({ protocol: /^(https?|socks5)$/, error: "an http://, https:// or socks5:// address" }),
    )
    .optional()
    .describe(meaning);

const list = (meaning: string) =>
  z
    .string()
    .transform((value) => value.split(/[\s,]+/).filter(Boolean))
    .default([])
    .describe(meaning);

function whole(fallback: number, meaning: string, least = 1, most = Number.MAX_SAFE_INTEGER) {
  const bounded = most < Number.MAX_SAFE_INTEGER;
  const error = `a whole number from ${least}${bounded ? ` to ${most}` : " up"}`;
  const number = z.coerce
    .number({ error })
    .int({ error })
    .min(least, { error })
    .max(most, { error });
  return number.default(fallback).describe(meaning);
}

export const PROVIDERS = [
  "ollama",
  "openai",
  "anthropic",
  "mistralai",
  "google_genai",
  "openrouter",
] as const;

export const providerModel = z.string().regex(new RegExp(`^(${PROVIDERS.join("|")}):.+`), {
  error: `provider:model, where the provider is one of ${PROVIDERS.join(", ")}`,
});

/** Every setting, by the section that documents it. Each `error` completes "It accepts …". */
export const SETTINGS = {
  Server: {
    HOST: z.string().default("127.0.0.1").describe("The address to listen on."),
    PORT: whole(8765, "One port serves the page, the API and MCP.", 0, 65535),
    PUBLIC_URL: address("The address that share links use. Default: the one that was asked."),
    DATA_DIR: z.string().default(".data").describe("The embedded database and the caches."),
    DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//, { error: "a postgres:// address" })
      .optional()
      .describe("A PostgreSQL server, in place of the embedded one. Also `MCP_AGENT_CHECKPOINT`."),
    DUCKDB_EXTENSION_DIR: text("Where DuckDB extensions are kept. Default: a per-user cache."),
    CONFIG_FILE: text("Agents, MCP servers, sources and toolsets. Default: `plumbline.json`."),
    LOG_LEVEL: z
      .enum(["debug", "info", "warn", "error", "silent"], {
        error: "debug, info, warn, error or silent",
      })
      .default("info")
      .describe("How much is logged."),
    SHUTDOWN_GRACE_SECONDS: whole(25, "How long runs may go on after SIGTERM.", 0),
  },
  Models: {
    PROVIDER_MODEL: providerModel.optional().describe("`provider:model`. Default: detected."),
    PROVIDER_API_KEY: text("Default: the provider's usual variable, below."),
    PROVIDER_BASE_URL: address("With this, `openai:` speaks chat completions to any server."),
    OPENAI_API_KEY: text("OpenAI's key."),
    ANTHROPIC_API_KEY: text("Anthropic's key."),
    MISTRAL_API_KEY: text("Mistral's key."),
    GEMINI_API_KEY: text("Gemini's key. Also `GOOGLE_API_KEY`."),
    OPENROUTER_API_KEY: text("OpenRouter's key."),
    OLLAMA_BASE_URL: httpUrl.default("http://localhost:11434").describe("Where Ollama listens."),
    OLLAMA_IMAGE_MODEL: text("The vision model. Default: detected."),
    MODEL_CONTEXT_TOKENS: whole(
      16_384,
      "The context given to an Ollama model, or assumed of a server that does not report its own.",
      2048,
    ),
    SMALL_MODEL: z
      .enum(["auto", "on", "off"], { error: "auto, on or off" })
      .default("auto")
      .describe("The repairs for small models. `auto`: for those known to be under 9B."),
    MODEL_TIMEOUT_SECONDS: whole(300, "How long a model may stay silent."),
  },
  Data: {
    OFFLINE: z
      .stringbool({ error: "1 or 0" })
      .default(false)
      .describe("`1`: no public service is used unless its address is set."),
    OVERTURE_RELEASE: z
      .string()
      .regex(/^\d{4}-\d\d-\d\d\.\d+$/, { error: "a release such as 2026-11-18.0" })
      .optional()
      .describe("Pins a release. Default: the newest."),
    OVERTURE_PLACES: text("A Parquet file, folder, glob or URLs, in place of Overture's places."),
    OVERTURE_ROADS: text("A Parquet file, folder or glob, in place of Overture's roads."),
    OVERTURE_STAC_URL: address("Overture's catalogue."),
    OVERTURE_BUCKET_URL: address("Overture's bucket, listed when the catalogue is out of reach."),
    GEOCODER_URL: address("A Photon server, for addresses and landmarks named without a town."),
    ROUTER_URL: address("A Valhalla server, in place of our own routing."),
    NAIP_STAC_URL: address("The NAIP catalogue."),
    NAIP_SAS_URL: address("The service that signs NAIP addresses."),
    SENTINEL_STAC_URL: address("The Sentinel-2 catalogue."),
    GIBS_URL: address("NASA's Global Imagery Browse Services."),
    EONET_URL: address("NASA's tracker of natural events."),
    CENSUS_URL: address("The US Census Bureau's files, or a mirror of those and of its API."),
    CENSUS_API_KEY: text("Reads the ACS through its API, which also has the years before 2021."),
    WORLD_BANK_URL: address("The World Bank's API."),
    EUROSTAT_URL: address("Eurostat's API, or a mirror of that and of its boundaries."),
    POPULATION_URL: text("A GeoTIFF of people per cell, by path or URL, or a copy of GHS-POP."),
    ELEVATION_URL: text("A GeoTIFF of heights in metres, or a copy of the Copernicus DEM."),
    LAND_COVER_URL: text("A GeoTIFF of classes, or a copy of ESA WorldCover."),
    BASEMAP_STYLE_URL: address("A MapLibre style for the basemap."),
    DUCKDB_EXTENSION_URL: address("DuckDB's extension repository, or a mirror."),
    // Pip reads this too, and allows forms that are of no use here.
    PIP_INDEX_URL: httpUrl
      .optional()
      .catch(undefined)
      .describe("A Python package index, which also has the spatial extension."),
    ARCGIS_PORTAL_URL: address("ArcGIS Online, which knows the item behind a Hub page."),
    ARCGIS_HUB_URL: address("ArcGIS Hub, which knows its data sets by name."),
    S3_URL: address("An S3-compatible server for `s3://` links, in place of Amazon's."),
    ALLOWED_DATA_HOSTS: list("Private hosts that a user's URL may be read from."),
  },
  Proxies: {
    HTTP_PROXY: proxy("The proxy for outside requests. These three may also be in lower case."),
    HTTPS_PROXY: proxy("The proxy for `https://` requests. Default: `HTTP_PROXY`."),
    NO_PROXY: list("Hosts and domains that are reached directly, as this machine always is."),
  },
  Access: {
    AUTH_USERS: z
      .string()
      .regex(/^\s*[^:,\s]+:[^,]+(,\s*[^:,\s]+:[^,]+)*$/, { error: "name:password,name:password" })
      .optional()
      .describe("`name:password,…` turns logins on."),
    AUTH_HEADER: text("The header in which a trusted proxy names the user."),
    AUTH_TRUSTED_PROXIES: list("The addresses or ranges that such a proxy connects from."),
    AUTH: z
      .literal("off", { error: "off" })
      .optional()
      .describe("`off` allows a non-loopback `HOST` with no login."),
    ALLOWED_HOSTS: list("With no login: host names besides localhost that the server answers to."),
    CORS_ORIGINS: list("Other origins that may call in."),
  },
  Integrations: {
    MCP_URL: address("A directory document whose toolsets are added as outside servers."),
    MCP_EXPOSED_AGENTS: list("Agents served as MCP tools."),
    PLAYWRIGHT_CDP_ENDPOINT: text("A running Chromium, for the GeoUI bridge."),
    GEOUI_APP_URL: address("The page that the GeoUI bridge drives."),
    OPENAI_BASE_URL: address("OpenAI's API, for chat and generated images."),
    OPENROUTER_BASE_URL: address("OpenRouter's API, for chat and generated images."),
    IMAGE_MODEL_FAST: z
      .string()
      .default("gpt-image-2.6-flare")
      .describe("The model behind `generate_image_gpt_image_1`."),
    IMAGE_MODEL_FINE: z
      .string()
      .default("gpt-image-2.6-sunburst")
      .describe("The model behind `generate_image_dall_e_3`."),
    IMAGE_MODEL_NANO_BANANA: z
      .string()
      .default("google/gemini-nano-banana-2.1")
      .describe("The model behind `generate_image_nano_banana`."),
    GOOGLE_SERVICE_ACCOUNT_INFO: text("A service account's key, as JSON, for Google Drive."),
    GOOGLE_DRIVE_FOLDER_ID: text("The Drive folder that is shared with that account."),
    GOOGLE_DRIVE_URL: address("Google's API."),
    GOOGLE_TOKEN_URL: address("Google's token service."),
  },
  Limits: {
    MAX_BODY_MB: whole(8, "The size of a JSON request."),
    MAX_NESTING: whole(64, "How deep a JSON request may nest.", 16, 1000),
    MAX_UPLOAD_MB: whole(500, "The size of a file, uploaded or fetched."),
    MAX_LINK_ROWS: whole(1_000_000, "Rows loaded from a service's link."),
    MAX_RUNS_PER_USER: whole(64, "Runs that one user may have going at once."),
    MAX_STEPS: whole(30, "Model calls in one turn."),
    MAX_STORED_MB: whole(20_000, "Stored values, shares and library per user."),
    MAX_CACHE_MB: whole(5000, "The disk cache; the least recently used files go first."),
    MAX_QUERY_ROWS: whole(5_000_000, "Rows in the result of a query."),
    MAX_SOURCE_ROWS: whole(200_000, "Rows of a PostGIS source that `query` fetches whole."),
    QUERY_TIMEOUT_SECONDS: whole(60, "How long a query may run."),
    QUERY_MEMORY_MB: whole(2048, "Memory for one query.", 64),
    RETENTION_DAYS: whole(
      0,
      "Values, shares and a library's earlier versions older than this are removed. 0 keeps them.",
      0,
    ),
    MCP_IDLE_MINUTES: whole(1440, "How long an idle MCP client's values are kept."),
  },
};

export const settingsSchema = z.object({
  ...SETTINGS.Server,
  ...SETTINGS.Models,
  ...SETTINGS.Data,
  ...SETTINGS.Proxies,
  ...SETTINGS.Access,
  ...SETTINGS.Integrations,
  ...SETTINGS.Limits,
});

export const proxiesSchema = z.object(SETTINGS.Proxies);

export type Settings = z.output<typeof settingsSchema>;

/** The defaults that `OFFLINE=1` withholds. */
export const PUBLIC_SERVICES = {
  OVERTURE_STAC_URL: "https://stac.overturemaps.org",
  OVERTURE_BUCKET_URL: "https://overturemaps-us-west-2.s3.us-west-2.amazonaws.com",
  NAIP_STAC_URL: "https://planetarycomputer.microsoft.com/api/stac/v1",
  NAIP_SAS_URL: "https://planetarycomputer.microsoft.com/api/sas/v1",
  SENTINEL_STAC_URL: "https://earth-search.aws.element84.com/v1",
  GIBS_URL: "https://gibs.earthdata.nasa.gov",
  EONET_URL: "https://eonet.gsfc.nasa.gov/api/v3",
  CENSUS_URL: "https://www2.census.gov",
  WORLD_BANK_URL: "https://api.worldbank.org",
  EUROSTAT_URL: "https://ec.europa.eu",
  POPULATION_URL:
    "https://jrc-ghsl.s3.eu-central-1.amazonaws.com/ghs-pop/r2023a/4326/{seconds}asec/{year}/GHS_POP_E{year}_GLOBE_R2023A_4326_{seconds}ss_V1_0.tif",
  ELEVATION_URL: "https://copernicus-dem-{metres}m.s3.amazonaws.com/{tile}/{tile}.tif",
  LAND_COVER_URL:
    "https://esa-worldcover.s3.eu-central-1.amazonaws.com/v200/2021/map/ESA_WorldCover_10m_2021_v200_{tile}_Map.tif",
  ARCGIS_PORTAL_URL: "https://www.arcgis.com",
  ARCGIS_HUB_URL: "https://hub.arcgis.com",
  BASEMAP_STYLE_URL: "https://tiles.openfreemap.org/styles/positron",
  DUCKDB_EXTENSION_URL: "https://extensions.duckdb.org",
  PIP_INDEX_URL: "https://pypi.org/simple",
  OPENAI_BASE_URL: "https://api.openai.com/v1",
  OPENROUTER_BASE_URL: "https://openrouter.ai/api/v1",
  GOOGLE_DRIVE_URL: "https://www.googleapis.com",
  GOOGLE_TOKEN_URL: "https://oauth2.googleapis.com/token",
} satisfies Partial<Settings>;
