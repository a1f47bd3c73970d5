import { describe, expect, test, vi } from 'vitest';
import { Reader } from '../../../src/common/topics.ts';
import { Clouds } from '../../../src/openstack/clouds.ts';
import { CloudError } from '../../../src/openstack/errors.ts';
import { useFakeTime } from '../../support/fake-time.ts';

const { clock, advance } = useFakeTime();

/** A mirror of a map, whose every look takes 100 ms and answers with the state at its start. */
function setUp(initial, observePeriodMs = 0) {
  const cloud = new Map(Object.entries(initial));
  const looks = [];
  const slowly = async (look, answer) => {
    looks.push(look);
    await new Promise((resolve) => clock.after(100, resolve));
    if (source.failure) throw source.failure;
    return answer;
  };
  const source = {
    unlisted: new Set(),
    get: (_, key) => slowly(key, cloud.get(key)),
    gather: (_, keys) =>
      slowly(keys, new Map([...cloud].filter(([key]) => keys.includes(key) && !source.unlisted.has(key)))),
    unrest: (value) => ({ BUILD: 'changing', DOWN: 'settling' })[value?.status],
    revision: (value) => value.revision,
  };
  const api = { viewpoint: async () => cloud };
  const clouds = new Clouds({ clock, observePeriodMs, connect: () => api });
  const mirror = clouds.open({ authUrl: 'http://cloud.invalid' }, new Reader(() => {})).mirror(source);
  const woken = vi.fn();
  const reader = new Reader(woken);
  const read = async (keys, maxAgeMs) => {
    const reads = Promise.all(keys.map((key) => mirror.read(key, reader, maxAgeMs)));
    reads.catch(() => {});
    await advance(300);
    return reads;
  };
  return { cloud, looks, source, mirror, reader, woken, read };
}

const ACTIVE = { status: 'ACTIVE' };

describe('reading', () => {
  test('costs one look for a crowd, and none the second time', async () => {
    const keys = Array.from({ length: 200 }, (_, n) => `port${n}`);
    const { looks, read, woken } = setUp(Object.fromEntries(keys.map((key) => [key, ACTIVE])));
    await read(keys);
    expect(await read(keys)).toEqual(keys.map(() => ACTIVE));
    expect(looks).toEqual([keys]);
    expect(woken).not.toHaveBeenCalled();
  });

  test('joins a first look that is already out, unless it must be fresh', async () => {
    const { looks, mirror, reader } = setUp({ a: ACTIVE, b: ACTIVE });
    for (const [key, maxAgeMs] of [['a'], ['b', 0]]) {
      void mirror.read(key, reader);
      await advance(50);
      void mirror.read(key, reader, maxAgeMs);
      await advance(500);
    }
    expect(looks).toEqual(['a', 'b', 'b']);
  });

  test('takes absence from a list as a suspicion, and asks for the resource itself', async () => {
    const { looks, source, read } = setUp({ listed: ACTIVE, hidden: ACTIVE });
    source.unlisted.add('hidden');
    expect(await read(['listed', 'hidden', 'gone'])).toEqual([ACTIVE, ACTIVE, undefined]);
    expect(looks.slice(1)).toEqual(['hidden', 'gone']);
  });

  test('with a greatest age refreshes, in the same look, others that will soon want it', async () => {
    const { looks, read } = setUp({ a: ACTIVE, b: ACTIVE, c: ACTIVE });
    await read(['a', 'b'], 15_000);
    await read(['c']);
    await advance(15_000);
    await read(['a'], 15_000);
    await read(['b'], 15_000);
    expect(looks).toEqual([['a', 'b'], 'c', ['a', 'b']]);
  });

  test('brings along what is anticipated, which costs nothing until then', async () => {
    const { looks, mirror, reader, read } = setUp({ a: ACTIVE, b: ACTIVE });
    for (const key of ['a', 'b']) mirror.anticipate(key, reader);
    await advance(60_000);
    expect(looks).toEqual([]);
    await read(['a']);
    expect(await read(['b'])).toEqual([ACTIVE]);
    expect(looks).toEqual([['a', 'b']]);
  });
});

describe('with the sweep off', () => {
  test('follows a transition to its end, wakes the reader once, and stops', async () => {
    const { cloud, looks, read, woken } = setUp({ a: { status: 'BUILD' } });
    await read(['a']);
    await advance(20_000);
    expect(woken).not.toHaveBeenCalled();
    cloud.set('a', ACTIVE);
    await advance(3500);
    expect(woken).toHaveBeenCalledOnce();
    const count = looks.length;
    expect(count).toBeLessThan(20);
    await advance(3_600_000);
    expect(looks).toHaveLength(count);
  });

  test('looks at a crowd in transition once a second at most', async () => {
    const keys = Array.from({ length: 16 }, (_, n) => `server${n}`);
    const { looks, read } = setUp(Object.fromEntries(keys.map((key) => [key, { status: 'BUILD' }])));
    await read(keys);
    await advance(1000);
    const count = looks.length;
    await advance(2000);
    expect(looks.length - count).toBeLessThanOrEqual(2);
  });

  test('gives up on what may never settle', async () => {
    const { looks, read } = setUp({ a: { status: 'DOWN' } });
    await read(['a']);
    await advance(70_000);
    const count = looks.length;
    expect(count).toBeGreaterThan(10);
    await advance(3_600_000);
    expect(looks).toHaveLength(count);
  });

  test('looks until an expectation is met or runs out, and says so either way', async () => {
    const { cloud, mirror, read, woken } = setUp({ a: ACTIVE, b: ACTIVE });
    await read(['a', 'b']);
    const bound = { label: 'bound', until: (value) => value.device === 's' };
    for (const key of ['a', 'b']) mirror.expect(key, bound, false);
    cloud.set('a', { ...ACTIVE, device: 's' });
    await advance(1000);
    expect([mirror.isExpecting('a', 'bound'), mirror.isExpecting('b', 'bound')]).toEqual([false, true]);
    await advance(65_000);
    expect(woken).toHaveBeenCalledTimes(2);
    mirror.expect('b', bound, false);
    expect(mirror.isExpecting('b', 'bound')).toBe(false);
    mirror.expect('b', bound, true);
    expect(mirror.isExpecting('b', 'bound')).toBe(true);
  });
});

describe('our own reply', () => {
  test('is not overwritten by a look that began before it', async () => {
    const { mirror, reader, read } = setUp({ a: { name: 'old' } });
    await read(['a']);
    mirror.poke('a');
    await advance(80);
    mirror.absorb('a', { name: 'new' }, reader);
    expect(await read(['a'])).toEqual([{ name: 'new' }]);
  });

  test('does not overwrite a later revision', async () => {
    const { mirror, reader, read } = setUp({ a: { revision: 5 } });
    await read(['a']);
    expect(mirror.absorb('a', { revision: 4 }, reader)).toEqual({ revision: 5 });
  });

  test('wakes other readers, and not the one who made the call', async () => {
    const { mirror, read, woken } = setUp({ a: ACTIVE });
    await read(['a']);
    const caller = vi.fn();
    mirror.absorb('a', undefined, new Reader(caller));
    expect([woken.mock.calls.length, caller.mock.calls.length]).toEqual([1, 0]);
  });
});

describe('the sweep', () => {
  test('brings a change within one period, and ends when nobody reads', async () => {
    const { cloud, looks, reader, read, woken } = setUp({ a: ACTIVE, b: ACTIVE }, 60_000);
    await read(['a', 'b']);
    cloud.delete('b');
    await advance(60_000);
    expect(woken).toHaveBeenCalledOnce();
    reader.close();
    const count = looks.length;
    await advance(600_000);
    expect(looks).toHaveLength(count);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('reads only what is not found unchanged, and everything once an hour', async () => {
    const { looks, source, read } = setUp({ a: ACTIVE, b: ACTIVE, c: ACTIVE }, 60_000);
    await read(['a', 'b', 'c']);
    source.unchanged = async () => ['a'];
    await advance(60_000);
    expect(looks.slice(1)).toEqual([['b', 'c']]);
    await advance(3_600_000);
    expect(looks.slice(1).filter((keys) => keys.includes('a'))).toHaveLength(1);
  });

  test('lets readers know of a lasting outage, and of its end', async () => {
    const { source, read, woken } = setUp({ a: ACTIVE }, 60_000);
    await read(['a']);
    source.failure = new CloudError('unreachable', 'away');
    await advance(65_000);
    expect(woken).toHaveBeenCalledOnce();
    await expect(read(['a'])).rejects.toThrow('away');
    source.failure = undefined;
    await advance(31_000);
    expect(woken).toHaveBeenCalledTimes(2);
    expect(await read(['a'])).toEqual([ACTIVE]);
  });
});
