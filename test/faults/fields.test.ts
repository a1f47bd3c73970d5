// Every field of every kind: an edit is applied, and a resource that disagrees with it shows as drift.
// e2e/frozen-fields.test.ts has the other half, that an edit which cannot be applied is refused.
import { expect, test } from 'vitest';
import { OWNERSHIP } from '../../src/resources/ownership.ts';
import { fieldEdits } from '../support/field-edits.ts';
import { trial } from './rig/trial.ts';

/** The cloud never shows these again. */
const NEVER_SHOWN = [
  'Server.userData',
  'Port.valueSpecs',
  'User.passwordRef',
  'ApplicationCredential.secretRef',
  'FloatingIP.floatingSubnetRef',
  // Only a cloud with the dvr extension shows it, and neither the lab nor the simulator has that.
  'Router.distributed',
  // Both take it and forget it, as a cloud without a DNS service does.
  'Subnet.dnsPublishFixedIP',
];

/** These ask nothing of a resource that exists: they say how to delete it, leave a choice to the cloud, or have one value. */
const NOT_ATTRIBUTES = [
  'Port.deleteForeignTrunk',
  'Trunk.deleteForeignSubports',
  'LoadBalancer.cascade',
  'VolumeSnapshot.force',
  'DNSZone.deleteForeignRecords',
  'Port.defaultAddresses',
  'Port.defaultSecurityGroups',
  'RouterInterface.type',
  'EC2Credential.secretName',
];

/** An edit of these makes another resource, so none can disagree with it. renewals.test.ts has their checks. */
const RENEWING = ['Certificate.secretRef', 'Member.portRef'];

/** It takes a second project. sharing-and-quotas.test.ts has the same checks. */
const OTHER_SIDE = ['ImageMember.answer'];

/** What the spec leaves to the cloud cannot drift, so before these edits it must ask for something. */
const BEFORE = {
  'FloatingIP.loadBalancerRef': { loadBalancerRef: 'b', portRef: undefined, fixedIP: undefined },
  'DNSZone.masters': { masters: ['127.0.0.1'] },
  'Network.mtu': { mtu: 1400 },
  'Subnet.gateway': { gateway: { type: 'IP', ip: '10.1.0.1' } },
  'Port.portSecurity': { portSecurity: 'Enabled' },
  'Router.routes': { routes: [] },
  'Network.qosPolicyRef': { qosPolicyRef: 'b' },
  'Port.qosPolicyRef': { qosPolicyRef: 'b' },
  'FloatingIP.qosPolicyRef': { qosPolicyRef: 'b' },
  'Port.vnicType': { vnicType: 'normal' },
  'Image.properties': { properties: { architecture: 'x86_64' } },
  'Volume.volumeTypeRef': { volumeTypeRef: 'name:__DEFAULT__' },
  'Server.powerState': { powerState: 'On' },
  'Port.macAddress': { macAddress: 'fa:16:3e:00:00:02' },
  'Port.propagateUplinkStatus': { propagateUplinkStatus: true },
  'Port.trustedVIF': { trustedVIF: false },
};

const THROUGHOUT = {
  // Neutron takes no gateway from under a router.
  'Subnet.gateway': { routerRef: undefined },
  'DNSZone.masters': { type: 'SECONDARY', email: undefined, ttl: undefined },
};

const without = (label, fields) => ({ ...fields, ...THROUGHOUT[label] });

/** These cannot be undone, or need another spec, so each gets a resource of its own. */
const AFRESH = [
  'Share.size',
  'DNSZone.masters',
  'Volume.size',
  'Server.powerState',
  'AddressScope.shared',
  'SubnetPool.prefixes',
  'Router.routes',
  'Port.portSecurity',
  'Subnet.gateway',
];

test.for(fieldEdits)('every field of a $name is applied and compared', ({ name: kind, needs, spec, edits }) =>
  trial(kind, {}, async (world) => {
    const admin = { cloudCredentialsRef: world.admin };
    for (const [needed, name, fields] of needs) {
      await (needed === 'Secret' ? world.secret(name, fields) : world.manage(needed, name, fields, admin));
    }
    async function settleOn(fields) {
      await world.manage(kind, 'it', fields, admin);
      await world.settle();
      return world.get(kind, 'it');
    }
    async function remove() {
      await world.delete(kind, 'it');
      await world.settle();
    }
    const drifted = ({ status }) =>
      status.drift?.flatMap(({ paths }) => paths.map((path) => path.split('.').at(-1))) ?? [];
    const expectInStep = (object, when) =>
      expect(object.status.conditions.at(-1).message, when).toBe('OpenStack resource is up to date');

    for (const edit of edits) {
      const { field, isImmutable } = edit;
      const label = `${kind}.${field}`;
      if ([...NEVER_SHOWN, ...NOT_ATTRIBUTES, ...RENEWING, ...OTHER_SIDE].includes(label)) continue;
      const [former, edited] = [{ ...spec, ...BEFORE[label] }, edit.edited].map((each) =>
        without(label, each),
      );
      if (AFRESH.includes(label)) await remove();
      const before = await settleOn(former);
      expectInStep(before, `before ${label}`);

      // The API server in memory admits everything, as an earlier release did.
      const after = await settleOn(edited);
      if (isImmutable) {
        expect(drifted(after), label).toContain(field);
        continue;
      }
      expect([after.status.conditions.at(-1).reason, drifted(after)], label).toEqual(['Success', []]);

      // With the object as it was, the edit is a change that somebody made in the cloud.
      world.kill();
      await world.manage(kind, 'it', former, admin);
      await world.patch(kind, 'it', {
        metadata: { annotations: { [OWNERSHIP]: before.metadata.annotations[OWNERSHIP] } },
      });
      await world.patch(kind, 'it', { status: { ownership: null } }, 'status');
      world.start();
      await world.settle();
      expect(drifted(await world.get(kind, 'it')), label).toContain(field);
      await settleOn(edited);
      if (AFRESH.includes(label)) await remove();
    }
  }),
);
