// Flags as Go programs take them, so that the arguments of ORC's and CAPO's Deployments work unchanged.
import { readFileSync } from 'node:fs';
import { getCiphers, type SecureVersion } from 'node:tls';
import { Command, InvalidArgumentError, type ParseOptionsResult } from 'commander';
import { parseDuration } from '../common/duration.ts';
import { messageOf } from '../common/log.ts';
import type { Address } from '../operator/http.ts';

/** Also takes `-name`, `-v=2`, `-v2` and `--two_words`. */
export class GoCommand extends Command {
  override parseOptions(args: string[]): ParseOptionsResult {
    const respell = (_: string, name: string) => `--${name.replaceAll('_', '-')}`;
    return super.parseOptions(
      args.map((arg) => arg.replace(/^-v(\d+)$/, '-v=$1').replace(/^--?(?!h$)([a-z][\w-]*)/, respell)),
    );
  }
}

function expected(what: string): never {
  throw new InvalidArgumentError(`Expected ${what}.`);
}

export function boolean(text: string): boolean {
  if (/^(1|t|true)$/i.test(text)) return true;
  return /^(0|f|false)$/i.test(text) ? false : expected('true or false');
}

export function count(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : expected('a whole number');
}

export function rate(text: string): number {
  return /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : expected('a number such as 20 or 0.5');
}

export function duration(text: string): number {
  return parseDuration(text) ?? expected('a duration such as 30s, 10m or 1h30m');
}

/** The flag may be repeated, and each value may be a list. */
export function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').flatMap((item) => item.trim() || [])];
}

export function address(text: string): Address | false {
  if (text === '0' || text === '') return false;
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/.exec(text) ?? [];
  if (!(Number(port) <= 65535)) expected('HOST:PORT, :PORT, or 0 for none');
  return { host: bracketed ?? (plain || undefined), port: Number(port) };
}

export function httpsOrigin(text: string): string {
  const url = URL.parse(text);
  return url?.protocol === 'https:' && url.href === `${url.origin}/`
    ? url.origin
    : expected('https://HOST:PORT');
}

export function fileText(path: string): string {
  try {
    return path && readFileSync(path, 'utf8');
  } catch (error) {
    return expected(`a file that can be read (${messageOf(error)})`);
  }
}

export function zapLevel(text: string): string {
  if (/^[1-9]\d*$/.test(text)) return 'debug';
  const level = text.toLowerCase().replace('panic', 'fatal');
  return /^(debug|info|warn|error|fatal)$/.test(level)
    ? level
    : expected('debug, info, warn, error or a number');
}

export function tlsVersion(text: string): SecureVersion {
  const versions: SecureVersion[] = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'];
  return versions[Number(/^VersionTLS1(\d)$/.exec(text)?.[1])] ?? expected('VersionTLS12 or VersionTLS13');
}

/** From IANA's names, which Go uses, to OpenSSL's. Those of TLS 1.3 are the same in both. */
export function cipherSuites(text: string, earlier: string[] = []): string[] {
  const translated = list(text).map((suite) => {
    const name = suite.includes('_WITH_')
      ? suite.replace(/^TLS_(RSA_)?|WITH_|CBC_|(?<=POLY1305)_SHA256|(?<=AES)_/g, '').replaceAll('_', '-')
      : suite;
    return getCiphers().includes(name.toLowerCase()) ? name : expected(`a known cipher suite, not ${suite}`);
  });
  return [...earlier, ...translated];
}
