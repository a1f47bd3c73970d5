// An object in each state short of settled: how it gets there, what `why` must say of it, and how it gets out.
import { expect } from 'vitest';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { trunks } from '../../src/openstack/services/trunks.ts';

/** Each `enter` returns the way to remove the cause, which ends when the object has converged. */
export const UNSETTLED = [
  {
    state: 'waiting for another object',
    object: 'Port/early',
    cause: { at: 'late', outlook: 'stuck', summary: /Network\/late does not exist/ },
    async enter(world) {
      await world.manage('Port', 'early', { networkRef: 'late' });
      await world.says('Port', 'early', /Network\/late to be created/);
      return async () => {
        await world.manage('Network', 'late');
        await world.settled('Port', 'early');
      };
    },
  },
  {
    state: 'waiting for the cloud',
    object: 'Volume/slow',
    cause: { at: 'slow', outlook: 'working', summary: /\w/ },
    async enter(world) {
      const release = world.simulator.intercept(async ({ service }, proceed) => {
        const reply = await proceed();
        if (service !== 'volume' || !reply.body) return reply;
        const creating = (_, value) => (value?.name === 'slow' ? { ...value, status: 'creating' } : value);
        return { ...reply, body: JSON.parse(JSON.stringify(reply.body, creating)) };
      });
      await world.manage('Volume', 'slow', { size: 1 });
      const { status } = await world.says('Volume', 'slow', /resource to be ready/);
      return async () => {
        release();
        expect((await world.settled('Volume', 'slow')).status.id).toBe(status.id);
      };
    },
  },
  {
    state: 'failed, with a retry',
    object: 'Volume/large',
    cause: { at: 'large', outlook: 'retrying', summary: /Cinder answered 413/, next: /quota/ },
    async enter(world) {
      const path = ['os-quota-sets', (await world.api.scope()).projectId];
      const allow = (gigabytes) =>
        world.adminApi.request({
          service: 'volume',
          method: 'PUT',
          path,
          body: { quota_set: { gigabytes } },
        });
      await allow(100);
      await world.manage('Volume', 'large', { size: 500 });
      await world.says('Volume', 'large', /Cinder answered 413/);
      return async () => {
        await allow(1000);
        await world.settled('Volume', 'large');
      };
    },
  },
  {
    state: 'failed for good',
    object: 'Network/jumbo',
    cause: { at: 'jumbo', outlook: 'failed', summary: /Neutron answered 400.*MTU/ },
    async enter(world) {
      await world.manage('Network', 'jumbo', { mtu: 9216 });
      await world.says('Network', 'jumbo', /Neutron answered 400/);
      return async () => {
        await world.manage('Network', 'jumbo', { mtu: 1400 });
        await world.settled('Network', 'jumbo');
      };
    },
  },
  {
    state: 'lost',
    object: 'Network/lost',
    cause: { at: 'lost', outlook: 'failed', summary: /deleted from OpenStack/ },
    async enter(world) {
      await world.manage('Network', 'lost');
      await networks.remove(world.api, (await world.settled('Network', 'lost')).status);
      await world.says('Network', 'lost', /deleted from OpenStack/);
      return async () => {
        await world.remove('Network', 'lost');
        await world.manage('Network', 'lost');
        await world.settled('Network', 'lost');
      };
    },
  },
  {
    state: 'deletion blocked in the cloud',
    object: 'Network/invaded',
    cause: { at: 'invaded', summary: /Neutron answered 409/, next: /openstack port delete [\da-f-]{36}/ },
    async enter(world) {
      await world.manage('Network', 'invaded');
      const { status } = await world.settled('Network', 'invaded');
      const port = await ports.create(world.api, { network_id: status.id });
      await world.delete('Network', 'invaded');
      await world.says('Network', 'invaded', new RegExp(port.id));
      return async () => {
        await ports.remove(world.api, port);
        await world.gone('Network', 'invaded');
        expect(await networks.get(world.api, status.id)).toBeUndefined();
      };
    },
  },
  {
    state: 'deletion blocked by an object',
    object: 'Network/used',
    cause: { at: 'user', outlook: 'stuck', summary: /Port\/user|Network\/used/ },
    async enter(world) {
      await world.manage('Network', 'used');
      await world.manage('Port', 'user', { networkRef: 'used' });
      await world.settled('Port', 'user');
      await world.delete('Network', 'used');
      await world.says('Network', 'used', /Port\/user/);
      return async () => {
        await world.remove('Port', 'user');
        await world.gone('Network', 'used');
      };
    },
  },
  {
    state: 'a create with no reply',
    object: 'Trunk/unanswered',
    cause: { at: 'unanswered', outlook: 'retrying', summary: /connection broke/ },
    async enter(world) {
      // The search for what the create made gets no reply either. No other object is a trunk.
      let made;
      const release = world.simulator.intercept(async ({ method, path }, proceed) => {
        if (!path.endsWith('/trunks') || (!made && method !== 'POST')) return proceed();
        if (method === 'POST') made = (await proceed()).body.trunk;
        return 'drop';
      });
      await world.manage('Network', 'trunked');
      await world.manage('Port', 'parent', { networkRef: 'trunked' });
      await world.manage('Trunk', 'unanswered', { portRef: 'parent' });
      await world.says('Trunk', 'unanswered', /connection broke/);
      return async () => {
        release();
        expect((await world.settled('Trunk', 'unanswered')).status.id).toBe(made.id);
        expect(await trunks.list(world.api)).toHaveLength(1);
      };
    },
  },
];
