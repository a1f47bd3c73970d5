// Keystone's general API for credentials. Of its types only EC2 is here, and nobody can sign in with one.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { created, fail, noContent, ok, type Call, type Routes } from '../core/http.ts';
import { unwrap } from '../core/input.ts';
import { equalityMatcher } from '../core/listing.ts';
import { withLink } from './entities.ts';
import { authorize, listBody, type Store } from './store.ts';

const creation = z.looseObject({
  type: z.literal('ec2'),
  user_id: z.string(),
  project_id: z.string(),
  blob: z.string(),
});

function accessKeyIn(blob: string): string {
  try {
    return z.object({ access: z.string() }).parse(JSON.parse(blob)).access;
  } catch {
    return fail(400, 'Invalid blob in credential');
  }
}

export function blobRoutes({ blobs }: Store): Routes {
  const many = 'credentials';
  function own(call: Call, verb: string, id: string) {
    authorize(call, `${verb}_credential`, blobs.find(id)?.user_id === call.caller.userId);
    return blobs.get(id);
  }
  return {
    'GET /v3/credentials': (call) => {
      const { admin, userId } = call.caller;
      const matches = equalityMatcher(call.query, ['user_id', 'type']);
      const rows = blobs.all().filter((row) => matches(row) && (admin || row.user_id === userId));
      return ok(
        listBody(
          call,
          many,
          rows.map((row) => withLink(call, many, row)),
        ),
      );
    },
    'POST /v3/credentials': (call) => {
      const input = unwrap(call.body, 'credential', creation);
      authorize(call, 'create_credential', input.user_id === call.caller.userId);
      const id = createHash('sha256').update(accessKeyIn(input.blob)).digest('hex');
      if (blobs.find(id)) fail(409, 'Conflict occurred attempting to store credential - Duplicate entry.');
      return created({ credential: withLink(call, many, blobs.save({ ...input, id })) });
    },
    'GET /v3/credentials/*': (call, id) => ok({ credential: withLink(call, many, own(call, 'get', id)) }),
    'DELETE /v3/credentials/*': (call, id) => {
      blobs.delete(own(call, 'delete', id));
      return noContent;
    },
  };
}
