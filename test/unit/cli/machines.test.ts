import { expect, test } from 'vitest';
import { countsOf } from '../../../src/cli/cloud/plan/machine-sets.ts';
import { consoleLines } from '../../../src/cli/inspect/console.ts';
import { terminalOf } from '../../../src/cli/shared/terminal.ts';

const shown = (lines, length) =>
  consoleLines('OpenStackMachine/m', lines.join('\r\n'), length, terminalOf({}));

test("cloud-init's errors come before the end of a console, however early they were", () => {
  const errors = [
    "[   12.1] cloud-init[811]: error execution phase preflight: couldn't validate the identity of the API Server",
    '[   12.2] cloud-init[811]: 2030-01-01 00:00:12,345 - cc_scripts_user.py[WARNING]: Failed to run module scripts_user',
    '[FAILED] Failed to start cloud-final.service - Cloud-init: Final Stage.',
  ];
  const noise = ['[    0.4] RAS: Correctable Errors collector initialized.', '[    1.0] i8042: probe failed'];
  expect(shown([...noise, ...errors, ...noise, '', 'm login:'], 1)).toEqual([
    '',
    'Errors of cloud-init on OpenStackMachine/m:',
    ...errors.map((line) => `│ ${line}`),
    '',
    'The end of the console of OpenStackMachine/m, which may hold secrets:',
    '│ m login:',
  ]);
});

test('what a terminal would obey stays text', () => {
  expect(shown(['\x1b]0;title\x07a\rb\x9b2J\u202ec'], 5).at(-1)).toBe(
    String.raw`│ \u001b]0;title\u0007a\u000db\u009b2J\u202ec`,
  );
});

test('a plan counts the machines that a new set, a larger one and a rollout need', () => {
  const set = (replicas, name, more = {}) => ({
    spec: { replicas, template: { spec: { infrastructureRef: { name } } }, ...more },
    status: { replicas },
  });
  expect(countsOf(undefined, set(3, 'a'))).toEqual({ built: 0, wanted: 3, surge: 0, replaced: 0 });
  expect(countsOf(set(3, 'a'), set(5, 'a'))).toEqual({ built: 3, wanted: 5, surge: 0, replaced: 0 });
  expect(countsOf(set(3, 'a'), set(undefined, 'b'))).toEqual({ built: 3, wanted: 3, surge: 1, replaced: 3 });
  const strategy = { rollingUpdate: { maxSurge: '25%' } };
  expect(countsOf(set(10, 'a'), set(10, 'b', { rollout: { strategy } })).surge).toBe(3);
});
