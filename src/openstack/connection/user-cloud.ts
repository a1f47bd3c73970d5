import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '../../common/log.ts';
import { writeYaml } from '../../common/yaml.ts';
import { CloudError } from '../errors.ts';
import { noSuchCloud, overlay, readClouds, settingsOf } from './clouds-file.ts';
import type { PemFiles } from './credentials.ts';
import { fieldsOf, textOf, type Fields } from './untrusted.ts';

type Env = Record<string, string | undefined>;

/** The client's name for the cloud that an openrc file describes. */
const FROM_OPENRC = 'envvars';

/** The cloud that the `openstack` client would use if it were told none. */
export function cloudInEnvironment(env: Env): string | undefined {
  return env.OS_CLOUD || (env.OS_AUTH_URL ? FROM_OPENRC : undefined);
}

/** The entry that the `openstack` client would use, as a clouds.yaml that refers to no other file. */
export function findUserCloud(
  name: string,
  env: Env,
  askPassword?: () => string | undefined,
): { cloudsYaml: string } & PemFiles {
  const home = env.HOME ?? homedir();
  const isOpenrc = name === FROM_OPENRC && env.OS_AUTH_URL;
  const { cacert, cert, key, ...entry } = isOpenrc ? entryOfOpenrc(env) : entryOfFiles(name, env, home);
  // Horizon leaves the password out of the files that it offers.
  if (lacksPassword(entry))
    entry.auth = { ...fieldsOf(entry.auth), password: passwordFor(entry, env) || askPassword?.() };
  const caFile =
    textOf(cacert) || (textOf(entry.verify).includes('/') ? textOf(entry.verify) : env.OS_CACERT);
  if (env.OS_REGION_NAME) entry.region_name = env.OS_REGION_NAME;
  const paths = { cacert: caFile, cert: textOf(cert) || env.OS_CERT, key: textOf(key) || env.OS_KEY };
  const files = Object.entries(paths).flatMap(([which, path]) =>
    path ? [[which, read(path.replace(/^~(?=\/)/, () => home))] as const] : [],
  );
  return {
    cloudsYaml: writeYaml([{ clouds: { [name]: withBooleans(entry) } }]),
    ...Object.fromEntries(files),
  };
}

/** `OS_PROJECT_NAME` is `project_name`. An entry takes each setting at either level. */
function entryOfOpenrc(env: Env): Fields {
  const settings = Object.entries(env).filter(
    ([variable, value]) => value && /^OS_(?!CLOUD$|CLIENT_)/.test(variable),
  );
  const all = settingsOf(
    Object.fromEntries(settings.map(([variable, value]) => [variable.slice('OS_'.length), value])),
  );
  const isAuth = ([key]: [string, unknown]) =>
    /^(auth_url|password|token)$|^(user|project|tenant|domain|default_domain|application_credential|trust|system)/.test(
      key,
    );
  const entries = Object.entries(all);
  return {
    ...Object.fromEntries(entries.filter((each) => !isAuth(each))),
    auth: Object.fromEntries(entries.filter(isAuth)),
  };
}

function lacksPassword(entry: Fields): boolean {
  const all = { ...entry, ...fieldsOf(entry.auth) };
  const hasSecret = ['password', 'token', 'application_credential_secret', 'access_token'].some(
    (key) => all[key],
  );
  return !hasSecret && Boolean(all.username ?? all.user_id) && /^$|password$/i.test(textOf(all.auth_type));
}

/** The password of another cloud's openrc, which is still in the environment, must not be sent to this one. */
function passwordFor(entry: Fields, { OS_AUTH_URL: theirs, OS_PASSWORD: password }: Env): string | undefined {
  const hostOf = (url: string) => (URL.canParse(url) ? new URL(url).host : url);
  const ours = textOf({ ...entry, ...fieldsOf(entry.auth) }.auth_url);
  return !theirs || hostOf(theirs) === hostOf(ours) ? password : undefined;
}

function entryOfFiles(name: string, env: Env, home: string): Fields {
  const folders = searchPath(env, home);
  const find = (stem: string, chosen: string | undefined) => {
    // The client would go on to the next file, and so perhaps to another cloud of the same name.
    if (chosen) return chosen;
    const names = ['yaml', 'yml', 'json'].map((extension) => `${stem}.${extension}`);
    return folders
      .flatMap((folder) => names.map((file) => join(folder, file)))
      .find((file) => existsSync(file));
  };
  const load = (file: string | undefined) =>
    file ? readClouds(read(file), file) : new Map<string, unknown>();

  const file = find('clouds', env.OS_CLIENT_CONFIG_FILE);
  if (!file) {
    throw new CloudError(
      'misconfigured',
      `there is no clouds.yaml in ${folders.join(', ')}; set OS_CLIENT_CONFIG_FILE to its path`,
    );
  }
  const clouds = load(file);
  const secure = load(find('secure', env.OS_CLIENT_SECURE_FILE));
  if (!clouds.has(name) && !secure.has(name)) throw noSuchCloud(name, file, [...clouds.keys()]);

  return overlay(clouds.get(name), secure.get(name));
}

function searchPath(env: Env, home: string): string[] {
  const config = [env.XDG_CONFIG_HOME, join(home, '.config')];
  const site = (env.XDG_CONFIG_DIRS || '/etc/xdg').split(':');
  const folders = [...config, ...site, '/etc'].flatMap((folder) => (folder ? join(folder, 'openstack') : []));
  return [...new Set([resolve(), ...folders])];
}

/** Everything was read as text, but other readers of the Secret take the string "false" for true. */
function withBooleans(entry: Record<string, unknown>): Record<string, unknown> {
  const flags = ['verify', 'insecure'].flatMap((key) => {
    const value = textOf(entry[key]);
    return /^(true|false)$|\//i.test(value) ? [[key, value.toLowerCase() !== 'false'] as const] : [];
  });
  return { ...entry, ...Object.fromEntries(flags) };
}

function read(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new CloudError('misconfigured', `cannot read ${file}: ${messageOf(error).split(',')[0]}`);
  }
}
