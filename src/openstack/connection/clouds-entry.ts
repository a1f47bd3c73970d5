// Reading the settings of one entry of a clouds.yaml.
import { CloudError } from '../errors.ts';
import { quoted } from './clouds-file.ts';
import { fieldsOf, textOf, type Fields } from './untrusted.ts';

/** An entry's settings. Where several keys are given, the first that is set counts. */
export interface Entry {
  /** Exactly as typed. */
  secret(...keys: string[]): string | undefined;
  text(...keys: string[]): string | undefined;
  refuse(problem: string): never;
}

export function entryOf(cloudName: string, settings: Fields): Entry {
  // The `openstack` client takes an auth setting from either level.
  const all: Fields = { ...settings, ...fieldsOf(settings.auth) };
  const entry: Entry = {
    secret(...keys) {
      const key = keys.find((candidate) => all[candidate] !== undefined);
      if (key === undefined) return undefined;
      return (
        textOf(all[key]) || entry.refuse(`${key} is a list or a mapping; if it is text, put it in quotes`)
      );
    },
    text: (...keys) => entry.secret(...keys)?.trim() || undefined,
    refuse(problem) {
      throw new CloudError('misconfigured', `cloud ${quoted(cloudName)} in clouds.yaml: ${problem}`);
    },
  };
  return entry;
}
