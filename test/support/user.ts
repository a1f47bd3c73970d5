// Somebody with a home of their own, who runs the built program.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, test as base } from 'vitest';
import { startCommand } from './command.ts';
import { buildProgram } from './replica.ts';

/** Gives the calling file a `test` with a `user`, whose commands end with the test. */
export function testWithUser() {
  let program;
  beforeAll(async () => void (program = await buildProgram()));
  afterAll(() => program.close());

  return base.extend({
    user: async ({ task }, use) => {
      const home = mkdtempSync(join(tmpdir(), `moorage-user-${task.id}-`));
      const env = {
        TMPDIR: join(home, 'tmp'),
        XDG_STATE_HOME: home,
        OS_CLIENT_CONFIG_FILE: join(home, 'clouds.yaml'),
        OS_CLOUD: '',
        KUBECONFIG: join(home, 'no-kubeconfig'),
      };
      mkdirSync(env.TMPDIR);
      const started = [];
      const launch = (args, how?) => started[started.push(startCommand(program, args, env, how)) - 1];
      function write(name, text) {
        writeFileSync(join(home, name), text);
        return join(home, name);
      }
      await use({
        home,
        env,
        program,
        write,
        start: (...args) => launch(args),
        run: (...args) => launch(args).ended,
        /** A line for the shell, in a real terminal in the user's home. */
        enter: (line) => launch(line, { terminalIn: home }),
      });
      await Promise.all(started.map((command) => (command.signal('SIGKILL'), command.ended)));
      rmSync(home, { recursive: true, maxRetries: 5 });
    },
  });
}
