// Puts objects straight into a control plane's etcd, as the restore of a backup would.
import { once } from 'node:events';
import { connect } from 'node:http2';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { Limiter } from '../src/common/limiter.ts';
import { ETCD_SOCKET } from '../src/local/flags.ts';
import { eventually } from '../test/support/eventually.ts';

const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >> 7)]);
const field = (number, text) => {
  const bytes = Buffer.from(text);
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(bytes.length)]), bytes]);
};

/** One call of gRPC, whose message is a PutRequest in Protocol Buffers. */
async function put(session, key, value) {
  const message = Buffer.concat([field(1, key), field(2, value)]);
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(message.length, 1);
  const headers = { ':method': 'POST', ':path': '/etcdserverpb.KV/Put', 'content-type': 'application/grpc' };
  const call = session.request({ ...headers, te: 'trailers' }).end(Buffer.concat([prefix, message]));
  const [reply] = await Promise.race([once(call.resume(), 'trailers'), once(call, 'close')]);
  if (reply?.['grpc-status'] !== '0') throw new Error(`etcd refused ${key}`);
}

/** `contents` are those of the API server in memory. Resolves once the site's own serves them all. */
export async function restore({ directory, client }, contents) {
  const session = connect('http://etcd', {
    createConnection: () => createConnection(join(directory, ETCD_SOCKET)),
  });
  const turns = new Limiter(64);
  for (const [resource, objects] of contents) {
    const [, plural, group] = /^([^.]+)\.(.*)$/.exec(resource);
    if (objects.length === 0 || ['namespaces', 'events'].includes(plural)) continue;
    const store = (object) => {
      const metadata = { ...object.metadata, resourceVersion: undefined };
      const key = join('/registry', group, plural, metadata.namespace, metadata.name);
      return turns.run('', () => put(session, key, JSON.stringify({ ...object, metadata })));
    };
    await Promise.all(objects.map(store));
    // This version asks for the API server's cache, which takes the objects in the order in which they came.
    const { apiVersion, metadata } = objects.at(-1);
    const path = join(
      group ? '/apis' : '/api',
      apiVersion,
      'namespaces',
      metadata.namespace,
      plural,
      metadata.name,
    );
    await eventually(() => client.request({ method: 'GET', path, query: { resourceVersion: 0 } }), {
      timeout: 600_000,
    });
  }
  session.close();
}
