import { contains, hostOf, parseNetwork } from './addresses.ts';
import { httpUrl } from './untrusted.ts';

export interface ProxySettings {
  http?: string;
  https?: string;
  /** Hosts, domains and networks that are dialled directly, separated by commas. */
  no?: string;
}

/** As in Go, this machine is never asked for through a proxy, where it would mean the proxy's own. */
const THIS_MACHINE = 'localhost,127.0.0.0/8,::1';

/** HTTP_PROXY, HTTPS_PROXY and NO_PROXY, in either case. Throws on a proxy that is not an http(s) URL. */
export function proxyFromEnv(env: Record<string, string | undefined>): ProxySettings {
  const read = (name: string) => (env[name] || env[name.toLowerCase()])?.trim() || undefined;
  const proxy = (name: string) => {
    const value = read(name);
    if (!value) return undefined;
    const url = httpUrl(value.includes('://') ? value : `http://${value}`);
    // The value stays out of the message: it may hold a password.
    if (!url) throw new Error(`${name} is not an http:// or https:// URL`);
    return url.href;
  };
  const no = [THIS_MACHINE, read('NO_PROXY')].filter(Boolean).join(',');
  return { http: proxy('HTTP_PROXY'), https: proxy('HTTPS_PROXY'), no };
}

/** The proxy that serves a URL, if any does. */
export function proxyFor(settings: ProxySettings, url: URL): string | undefined {
  const proxy = url.protocol === 'https:' ? settings.https : settings.http;
  if (!proxy) return undefined;
  const exceptions = settings.no?.toLowerCase().match(/[^\s,]+/g) ?? [];
  return exceptions.some((exception) => covers(exception, url)) ? undefined : proxy;
}

function covers(exception: string, url: URL): boolean {
  if (exception === '*') return true;
  const [, written = exception, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(exception) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const name = written.replace(/^\*?\.|^\[|\]$|\.$/g, '');
  const network = parseNetwork(name);
  return network ? contains(network, hostOf(url)) : `.${hostOf(url)}`.endsWith(`.${name}`);
}
