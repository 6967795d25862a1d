import type { LookupAddress } from "node:dns";
import dns from "node:dns/promises";
import { isIPv6, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import type { Dispatcher } from "undici";
import { codeOf, Problem } from "../base/problem.ts";
import type { Config, Proxies } from "../config/index.ts";
import { proxyOptions } from "./network.ts";
import { unreachable } from "./request.ts";

export type HostPolicy = Pick<Config, "ALLOWED_DATA_HOSTS" | "OFFLINE"> & Proxies;

/** A service may take this long to count a national layer. */
const SILENCE_MS = 60_000;

/** False for loopback, private, link-local, reserved and translated addresses, however written. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  const isGlobal = parsed.kind() === "ipv4" || parsed.match(ipaddr.parseCIDR("2000::/3"));
  return isGlobal && parsed.range() === "unicast";
}

/**
 * A dispatcher for one URL that a user gave. Unless the operator lists its host, the host's addresses
 * must be public. Those very addresses are then connected to, directly or by the proxy, so a name
 * cannot change its answer in between. Destroy it after use.
 */
export async function guardedDispatcher(url: URL, policy: HostPolicy): Promise<Dispatcher> {
  const { EnvHttpProxyAgent, Pool } = await import("undici");
  const options = { ...proxyOptions(policy), headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS };
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = url.port || (url.protocol === "https:" ? 443 : 80);
  const names = [host, url.hostname, `${url.hostname}:${port}`];
  if (policy.ALLOWED_DATA_HOSTS.some((allowed) => names.includes(allowed.toLowerCase()))) {
    return new EnvHttpProxyAgent(options);
  }

  const found = await publicAddresses(url, host, policy);
  const [{ address, family }] = found;
  const checked: LookupFunction = (_name, { all }, done) =>
    all ? done(null, found) : done(null, address, family);
  const path = `${isIPv6(address) ? `[${address}]` : address}:${port}`;
  return new EnvHttpProxyAgent({
    ...options,
    connect: { lookup: checked },
    proxyTunnel: true,
    clientFactory: (proxy, settings) =>
      new Pool(proxy, settings).compose(
        (dispatch) => (tunnel, handler) => dispatch({ ...tunnel, path }, handler),
      ),
  });
}

/** IPv4 first: a proxy is given only one, and many have no IPv6. */
async function publicAddresses(
  url: URL,
  host: string,
  { OFFLINE, HTTP_PROXY, HTTPS_PROXY }: HostPolicy,
): Promise<[LookupAddress, ...LookupAddress[]]> {
  const refusal = (reason: string) =>
    new Problem(
      "forbidden_host",
      `${url.host} ${reason}. Upload the file, or list the host in ALLOWED_DATA_HOSTS.`,
    );
  if (ipaddr.isValid(host) && !isPublicAddress(host)) throw refusal("is a private address");
  if (OFFLINE) throw refusal("is out of reach, as OFFLINE is set");
  const found = await dns.lookup(host, { all: true }).catch((error) => {
    throw HTTP_PROXY || HTTPS_PROXY
      ? refusal(
          `cannot be looked up here (${codeOf(error)}), so it may be a private address behind the proxy`,
        )
      : unreachable(url.href, error);
  });
  const [first, ...others] = found.sort((a, b) => a.family - b.family);
  if (!first || !found.every(({ address }) => isPublicAddress(address))) {
    throw refusal("is a private address");
  }
  return [first, ...others];
}
