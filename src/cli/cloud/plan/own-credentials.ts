import { openStackClusterIdentities } from '../../../clusterapi/api/kinds.ts';
import { writeYaml } from '../../../common/yaml.ts';
import type { Context } from '../../../engine/controller.ts';
import { readClouds } from '../../../openstack/connection/clouds-file.ts';
import { pemData } from '../../../resources/credentials.ts';
import { credentialsRefIn } from '../accounts.ts';
import { userCloud } from '../../shared/password.ts';

/** For --os-cloud: each Secret that an object names for its credentials holds the user's own instead. */
export function withOwnCredentials(osCloud: string, env: NodeJS.ProcessEnv): (ctx: Context) => Context {
  const { cloudsYaml, ...files } = userCloud(osCloud, env);
  const entry = readClouds(cloudsYaml, 'clouds.yaml').get(osCloud);
  const secretNames = new Set<string | undefined>();
  const clouds: Record<string, unknown> = {};
  const encoded = (text: string) => Buffer.from(text).toString('base64');

  return (ctx) => {
    // An object may borrow the credentials of one that it reads.
    const get: Context['get'] = async (kind, name, namespace) => {
      const object = await ctx.get(kind, name, namespace);
      if (object) await note(object);
      return object;
    };
    async function note(object: Context['self']) {
      const { cloudName, secretName, clusterIdentityName: identity } = credentialsRefIn(object) ?? {};
      if (cloudName === undefined) return;
      clouds[cloudName] = entry;
      secretNames.add(
        identity ? (await ctx.get(openStackClusterIdentities, identity))?.spec?.secretRef.name : secretName,
      );
    }
    const secret: Context['secret'] = async (name, namespace = ctx.self.metadata.namespace) => {
      await note(ctx.self);
      if (!secretNames.has(name)) return ctx.secret(name, namespace);
      const data = {
        'clouds.yaml': encoded(writeYaml([{ clouds }])),
        ...pemData(files),
      };
      // The same Secret may hold a password or user data too.
      const real = await ctx.secret(name, namespace).catch(() => undefined);
      const { cacert: _theirs, cert: _cert, key: _key, ...more } = real?.data ?? {};
      return {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: real?.metadata ?? { name, namespace },
        data: { ...more, ...data },
      };
    };
    return {
      ...ctx,
      get self() {
        return ctx.self;
      },
      get,
      secret,
      // A guard on a Secret that is not there must not stop the run.
      edit: async (kind, object, edit) => (await ctx.edit(kind, object, edit)) ?? edit(object),
    };
  };
}
