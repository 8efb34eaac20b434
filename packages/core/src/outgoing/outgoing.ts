import { BlockList, isIP } from "node:net";
import { invalid } from "@runlease/contract";
import { Agent, Dispatcher, EnvHttpProxyAgent } from "undici";
import type { ProxySettings } from "./proxy-settings.js";

function proxyUrl(name: string, given = ""): string {
  const url = /^[^/]+:\d+\/?$/.test(given) ? `http://${given}` : given;
  if (url === "" || (URL.canParse(url) && /^(https?|socks5?):/i.test(url))) return url;
  // The value is not quoted, because it may hold a password.
  throw invalid(`${name} is not a valid URL. Write it in full, starting with https:// or http://.`);
}

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** The ranges in NO_PROXY, such as 10.0.0.0/8, which curl reads and undici does not. */
function rangesIn(noProxy: string): BlockList {
  const ranges = new BlockList();
  for (const [, address = "", bits] of noProxy.matchAll(/([\da-f.:]+)\/(\d+)/gi)) {
    if (isIP(address) && Number(bits) <= (isIP(address) === 6 ? 128 : 32))
      ranges.addSubnet(address, Number(bits), familyOf(address));
  }
  return ranges;
}

/** Sends requests as curl does: https through a tunnel, and http to its proxy as it is, since many refuse to tunnel that. */
export class Outgoing extends Dispatcher {
  private readonly direct: Agent;
  private readonly proxied: EnvHttpProxyAgent | undefined;
  private readonly tunnels: boolean;
  private readonly ranges: BlockList;

  constructor(
    proxy: ProxySettings = {},
    { ca, ...options }: Omit<Agent.Options, "connect"> & { ca?: string } = {},
  ) {
    super();
    const [httpProxy, httpsProxy] = [
      proxyUrl("HTTP_PROXY", proxy.httpProxy),
      proxyUrl("HTTPS_PROXY", proxy.httpsProxy),
    ];
    const { noProxy = "" } = proxy;
    const trust = ca ? { connect: { ca }, proxyTls: { ca } } : {};
    this.direct = new Agent({ ...options, ...trust });
    this.tunnels = httpsProxy !== "";
    this.ranges = rangesIn(noProxy);
    // Empty strings stop undici from reading the environment.
    const settings = { ...options, ...trust, httpProxy, httpsProxy, noProxy, proxyTunnel: false };
    if (httpProxy || httpsProxy) this.proxied = new EnvHttpProxyAgent(settings);
  }

  override dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): boolean {
    return (this.proxied && !this.goesDirect(options) ? this.proxied : this.direct).dispatch(
      options,
      handler,
    );
  }

  override async destroy(): Promise<void> {
    await Promise.all([this.direct.destroy(), this.proxied?.destroy()]);
  }

  private goesDirect({ origin = "" }: Dispatcher.DispatchOptions): boolean {
    const { protocol, hostname } = new URL(origin);
    const host = hostname.replace(/^\[|\]$/g, "");
    return (
      (protocol === "https:" && !this.tunnels) || (isIP(host) > 0 && this.ranges.check(host, familyOf(host)))
    );
  }
}
