import { setDefaultAutoSelectFamilyAttemptTimeout } from "node:net";
import type { EnvHttpProxyAgent } from "undici";
import type { Proxies } from "../config/index.ts";

/** Node gives each of a host's addresses 250 ms, which fails a healthy host on a slow link. */
const ADDRESS_ATTEMPT_MS = 3000;

/** A proxy would take these names for its own machine, or not know them. */
const THIS_MACHINE = ["localhost", "127.0.0.1", "[::1]", "host.docker.internal"];

/** Sets how every `fetch` of this process connects. Call it once, before the first. */
export async function prepareNetwork(proxies: Proxies): Promise<void> {
  setDefaultAutoSelectFamilyAttemptTimeout(ADDRESS_ATTEMPT_MS);
  if (!proxies.HTTP_PROXY && !proxies.HTTPS_PROXY) return;
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import("undici");
  setGlobalDispatcher(new EnvHttpProxyAgent(proxyOptions(proxies)));
}

/** Every option is given, so that the agent does not read the environment for itself. */
export function proxyOptions(proxies: Proxies): EnvHttpProxyAgent.Options {
  const { HTTP_PROXY = "", HTTPS_PROXY = "", NO_PROXY } = proxies;
  return {
    httpProxy: HTTP_PROXY,
    httpsProxy: HTTPS_PROXY,
    noProxy: NO_PROXY.includes("*") ? "*" : [...THIS_MACHINE, ...NO_PROXY].join(),
    // Most proxies refuse a tunnel to any port but 443.
    proxyTunnel: false,
  };
}
