// An immutable field is frozen once its resource exists or may exist, and only then.
import { expect } from 'vitest';
import { mergePatch } from '../../src/common/json.ts';
import { pathOf } from '../../src/kube/verbs.ts';
import { routers } from '../../src/openstack/services/routers.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { fieldEdits } from '../support/field-edits.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { test } from '../support/world.ts';

/** None of these can be edited without another field that is frozen. */
const NO_EDIT = ['RouterInterface.type', 'DNSZone.masters', 'ImageMember.answer', 'Member.portRef'];

const verdictOn = (request) =>
  request.then(
    () => 'admitted',
    ({ message }) => message,
  );

test('every immutable field can be changed, added or removed until a create is sent, and then no more', async ({
  world,
}) => {
  await world.operator.stop();
  for (const { kind, spec, edits } of fieldEdits) {
    const whole = (fields) => ({
      cloudCredentialsRef: world.member,
      ...(kind.definition.flat ? fields : { resource: fields }),
    });
    const edit = (from, to, query) =>
      verdictOn(
        world.client.request({
          method: 'PATCH',
          path: pathOf(kind, { namespace: world.namespace, name: 'it' }),
          contentType: 'application/merge-patch+json',
          body: { spec: mergePatch(whole(from), whole(to)) },
          query,
        }),
      );
    const setStatus = (status) => world.patch(kind, 'it', { status }, 'status');
    const attempt = { at: '2030-01-01T00:00:00Z', unanswered: 1, project: 'p' };
    const attempted = { ownership: { format: 1, object: '', revision: 1, mark: '', attempt } };

    await world.apply(kind, 'it', { spec: whole(spec) });
    for (const { field, isImmutable, edited } of edits.filter(
      (each) => !NO_EDIT.includes(`${kind.kind}.${each.field}`),
    )) {
      const label = `${kind.kind}.${field}`;
      await setStatus(attempted);
      const refusal = isImmutable ? expect.stringContaining(`${field} is immutable`) : 'admitted';
      expect(await edit(spec, edited, { dryRun: 'All' }), label).toEqual(refusal);
      if (!isImmutable) continue;
      await setStatus(null);
      expect(await edit(spec, edited), label).toBe('admitted');
      await setStatus({ id: 'some' });
      expect(await edit(edited, spec), label).toEqual(refusal);
      await setStatus(null);
      expect(await edit(edited, spec), label).toBe('admitted');
    }
    await world.remove(kind, 'it');
  }
});

test('a mistake is corrected while nothing exists, and is frozen after', async ({ world }) => {
  await networkWithPorts(world, 'a');
  await world.manage('Server', 'a', serverOn(['a'], { flavorRef: 'name:m1.smal' }));
  await world.says('Server', 'a', 'Waiting for Flavor/name:m1.smal to be created');
  await world.manage('Server', 'a', serverOn(['a'], { flavorRef: 'name:m1.small' }));
  expect((await world.settled('Server', 'a')).status.resource.flavor).toMatchObject({ name: 'm1.small' });
  expect(await verdictOn(world.manage('Server', 'a', serverOn(['a'])))).toMatch(
    /spec.resource.flavorRef: .*flavorRef is immutable, unless spec.managedOptions.allowDisruption lists Resize/,
  );
});

test('a field is frozen by the record alone, as it is after a move', async ({ world }) => {
  await world.manage('Volume', 'a', { size: 1 });
  await world.settled('Volume', 'a');
  await world.operator.stop();
  await world.patch('Volume', 'a', { status: null }, 'status');
  expect(await verdictOn(world.manage('Volume', 'a', { size: 1, imageRef: 'name:cirros' }))).toContain(
    'spec.resource.imageRef: imageRef is immutable',
  );
  expect(await verdictOn(world.manage('Volume', 'a', { size: 1, name: 'b' }))).toBe('admitted');
});

test('what was changed by hand shows as drift, and the spec can be put right', async ({ createWorld }) => {
  const world = await createWorld({ operator: { observePeriodMs: 1000 } });
  await world.manage('Volume', 'a', { size: 1 });
  await world.manage('Router', 'a', { name: 'a', externalGateways: [{ networkRef: 'name:public' }] });
  const [volume, router] = [await world.settled('Volume', 'a'), await world.settled('Router', 'a')];

  await volumes.call(world.api, 'POST', [volume.status.id, 'action'], { 'os-extend': { new_size: 2 } });
  await routers.update(world.api, router.status, { external_gateway_info: null });
  const { status } = await world.says('Volume', 'a', 'OpenStack resource differs from the spec in size');
  expect(status.drift).toEqual([{ field: 'size', paths: ['spec.resource.size'], desired: '1', actual: '2' }]);
  await world.says('Router', 'a', 'OpenStack resource differs from the spec in external_gateway_info');

  await world.manage('Volume', 'a', { size: 2 });
  await world.manage('Router', 'a', { name: 'a' });
  for (const kind of ['Volume', 'Router']) await world.says(kind, 'a', 'OpenStack resource is up to date');
  expect(await verdictOn(world.manage('Volume', 'a', { size: 1 }))).toContain(
    'size cannot be less than the volume has',
  );
});

test('the address that a floating IP was given can be written down, and no other', async ({ world }) => {
  const named = (floatingIP) =>
    world.manage('FloatingIP', 'a', { floatingNetworkRef: 'name:public', floatingIP });
  await named(undefined);
  const { floatingIP } = (await world.settled('FloatingIP', 'a')).status.resource;
  expect(await verdictOn(named('192.0.2.1'))).toContain('floatingIP is immutable');
  expect(await verdictOn(named(floatingIP))).toBe('admitted');
});

test("both spellings of a server's group place it, and they may not differ", async ({ world }) => {
  await networkWithPorts(world, 'a');
  await world.manage('ServerGroup', 'a', { name: world.namespace, policy: 'soft-anti-affinity' });
  const both = serverOn(['a'], { serverGroupRef: 'a', schedulerHints: { serverGroupRef: 'b' } });
  expect(await verdictOn(world.manage('Server', 'a', both))).toContain('must not differ');
  await world.manage('Server', 'a', serverOn(['a'], { serverGroupRef: 'a' }));
  const { status } = await world.settled('Server', 'a');
  expect(status.resource.serverGroups).toEqual([(await world.get('ServerGroup', 'a')).status.id]);
});
