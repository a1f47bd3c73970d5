import { isRecord } from '../../common/json.ts';
import { messageOf } from '../../common/log.ts';
import { readYaml } from '../../common/yaml.ts';
import { CloudError } from '../errors.ts';
import { printable, type Fields } from './untrusted.ts';

/** The entries of a clouds.yaml by name, with every value as it was typed. */
export function readClouds(text: string, source: string): Map<string, unknown> {
  let documents;
  try {
    documents = readYaml(text, source, { scalars: 'text' });
  } catch (error) {
    throw new CloudError('misconfigured', messageOf(error));
  }
  const clouds = new Map<string, unknown>();
  for (const { value, line } of documents) {
    for (const [name, entry] of Object.entries(entriesOf(value))) {
      if (clouds.has(name)) {
        throw new CloudError('misconfigured', `${source}:${line}: cloud ${quoted(name)} is defined twice`);
      }
      clouds.set(name, entry);
    }
  }
  return clouds;
}

function entriesOf(document: unknown): Fields {
  const { clouds } = settingsOf(document);
  return isRecord(clouds) ? clouds : {};
}

export function noSuchCloud(name: string, source: string, known: readonly string[]): CloudError {
  const others =
    known.length > 0
      ? `it has ${printable(known.map(quoted).join(', '))}`
      : 'it has no entries under a top-level "clouds:" key';
  return new CloudError('misconfigured', `${source} has no cloud ${quoted(name)}: ${others}`);
}

/** A mapping with its keys in one spelling (`Auth-URL` is `auth_url`), and without those that are empty. */
export function settingsOf(value: unknown): Fields {
  if (!isRecord(value)) return {};
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, setting]) => setting !== null && setting !== '')
      .map(([key, setting]) => [key.toLowerCase().replaceAll('-', '_'), setting]),
  );
}

/** One entry laid over another, with the two `auth` sections merged. */
export function overlay(under: unknown, over: unknown): Fields {
  const [lower, upper] = [settingsOf(under), settingsOf(over)];
  return { ...lower, ...upper, auth: { ...settingsOf(lower.auth), ...settingsOf(upper.auth) } };
}

export function quoted(name: string): string {
  return `"${printable(name)}"`;
}
