import { expect, test, vi } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { createKubeClient, KubeError } from '../../../src/kube/client.ts';
import { Election, leaseJudge } from '../../../src/kube/lease.ts';
import { addressPolicy } from '../../../src/openstack/connection/addresses.ts';
import { Transport } from '../../../src/openstack/connection/transport.ts';

/** Its timers never fire, as in a process that has only just been woken. */
function stoppedClock() {
  const clock = { time: 0, now: () => 0, elapsed: () => clock.time, after: () => () => {} };
  return clock;
}

test('a Lease lapses by our own clock, whatever time it gives', () => {
  const clock = stoppedClock();
  const isHeld = leaseJudge(clock);
  const lease = (renewTime, holderIdentity = 'a') => ({
    metadata: { name: 'it' },
    spec: { holderIdentity, renewTime, leaseDurationSeconds: 15 },
  });
  const heldAt = (time, seen) => ((clock.time = time), isHeld(seen));
  expect(heldAt(0, lease('1970'))).toBe(true);
  expect(heldAt(14_000, lease('2999'))).toBe(true);
  expect(heldAt(28_999, lease('2999'))).toBe(true);
  expect(heldAt(29_000, lease('2999'))).toBe(false);
  expect(heldAt(29_001, lease('3000', ''))).toBe(false);
});

test('a leader knows that it has lost before any timer fires, counting from when it sent its claim', async () => {
  const clock = stoppedClock();
  const request = async ({ method }) => {
    if (method === 'GET') throw new KubeError(404, 'not found');
    clock.time += 3000;
  };
  const [onElected, onLost] = [vi.fn(), vi.fn()];
  const times = { durationMs: 15_000, renewDeadlineMs: 10_000, retryMs: 2000 };
  const names = { namespace: 'ns', name: 'it', identity: 'me' };
  const election = new Election({
    client: { request },
    clock,
    log: silentLog,
    ...times,
    ...names,
    onElected,
    onLost,
  });
  await vi.waitFor(() => expect(onElected).toHaveBeenCalled());
  clock.time = 9999;
  expect(election.leading).toBe(true);
  clock.time = 10_000;
  expect(election.leading).toBe(false);
  expect(onLost).toHaveBeenCalledExactlyOnceWith(
    new Error('lost the Lease ns/it: it could not be renewed in time'),
  );
});

test('the fence stops a request to Kubernetes or to OpenStack', async () => {
  const fence = () => {
    throw new Error('fenced');
  };
  const server = 'http://127.0.0.1:1';
  const client = createKubeClient({ server, credentials: async () => ({ tls: {} }) }, 'test', fence);
  await expect(client.request({ method: 'POST', path: '/' })).rejects.toThrow('fenced');
  const policy = addressPolicy({ allow: ['127.0.0.1'], deny: [] });
  const transport = new Transport({ policy, proxy: {}, clock: stoppedClock(), verify: true, fence });
  const { signal } = new AbortController();
  await expect(transport.send(new URL(server), { method: 'POST', headers: {}, signal })).rejects.toThrow(
    'fenced',
  );
});
