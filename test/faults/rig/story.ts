import { test } from 'vitest';
import { trial } from './trial.ts';

/** A test in a world of its own, which keeps its Events in `world.events`. Unlike a habit, it may leave things behind. */
export function story(title, options, work) {
  test(title, () =>
    trial(title, options, (world) => {
      const { request } = world.client;
      world.events = [];
      world.client.request = (sent) => {
        if (sent.path.endsWith('/events')) world.events.push(sent.body);
        return request(sent);
      };
      return work(world);
    }),
  );
}
