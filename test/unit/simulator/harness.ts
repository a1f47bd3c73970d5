import { onTestFinished } from 'vitest';
import { createCloud, startSimulator } from '../../../src/simulator/index.ts';
import { byPassword, connectTo } from '../../fidelity/client.ts';

export async function served(options?) {
  const simulator = await startSimulator(options);
  onTestFinished(() => simulator.close());
  return { simulator, member: await connectTo(simulator.cloudsYaml, 'openstack') };
}

/** A cloud with no socket, whose clock moves only when it is told to. */
export async function stopped(profile?) {
  let time = Date.parse('2030-01-01T00:00:00Z');
  const cloud = createCloud({ url: 'http://cloud.test', profile, now: () => time });
  const send = (method, target, body, headers) =>
    cloud.handle({ ...cloud.locate(target), method, body, headers });

  async function signIn(name) {
    const auth = {
      identity: byPassword(name, 'secret'),
      scope: { project: { name: 'demo', domain: { id: 'default' } } },
    };
    const { headers } = await send('POST', '/identity/v3/auth/tokens', { auth }, {});
    return async (method, target, body?, version = '2.38') => {
      const reply = await send(method, target, body, {
        'x-auth-token': headers['x-subject-token'],
        'openstack-api-version': `compute ${version}`,
      });
      return { status: reply.status, ...Object(reply.body) };
    };
  }

  const call = await signIn('demo');
  const create = async (kind, attributes = {}) =>
    (await call('POST', `/network/v2.0/${kind}s`, { [kind]: attributes }))[kind];
  return {
    cloud,
    call,
    create,
    admin: await signIn('admin'),
    pass: (milliseconds) => (time += milliseconds),
    subnet: async (cidr = '10.0.0.0/24') =>
      create('subnet', { network_id: (await create('network', { name: 'inside' })).id, ip_version: 4, cidr }),
    boot: async (attributes = {}, hints = {}) => {
      const { images } = await call('GET', '/image/v2/images');
      const server = { name: 'web', flavorRef: '1', imageRef: images[0].id, networks: 'none', ...attributes };
      const reply = await call('POST', '/compute/v2.1/servers', { server, 'os:scheduler_hints': hints });
      const path = `/compute/v2.1/servers/${reply.server?.id}`;
      return { ...reply, path, read: async () => (await call('GET', path)).server };
    },
  };
}
