/** Writing another image over a server's root disk. */
import { z } from 'zod';
import { fail, type Call } from '../core/http.ts';
import { unwrap, uuid } from '../core/input.ts';
import { newId } from '../core/table.ts';
import { checkImage } from './boot.ts';
import { change, readyServer, type Store } from './store.ts';

export function rebuild(store: Store, call: Call, id: string) {
  const { imageRef } = unwrap(call.body, 'rebuild', z.strictObject({ imageRef: uuid }));
  const server = readyServer(store, call, id, 'rebuild', ['active', 'stopped', 'error']);
  if (!server.launched) fail(409, `Instance ${id} is in an invalid state for 'rebuild'`);
  if (!server.imageId) fail(400, 'Unable to rebuild with a different image for a volume-backed server.');
  checkImage(store, call.caller, imageRef, server.flavor, true);
  const request_id = `req-${newId()}`;
  server.actions.unshift({
    action: 'rebuild',
    request_id,
    start_time: store.time.micros(),
    message: null,
    events: [],
  });
  const state = server.state === 'stopped' ? 'stopped' : 'active';
  change(store, server, { task: 'rebuilding', imageId: imageRef });
  store.time.after(
    'spawn',
    () => server.task === 'rebuilding' && change(store, server, { task: null, state }),
  );
}
