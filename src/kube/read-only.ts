import type { KubeClient, KubeRequest } from './client.ts';

function check({ method, path, query }: KubeRequest): void {
  // A DELETE takes its options from its body if it has one, and would then ignore the query.
  if (method === 'GET' || (method !== 'DELETE' && query?.dryRun === 'All')) return;
  throw new Error(`this command only reads, and will not ${method} ${path}`);
}

/** The same client, but only reads and dry runs get through. */
export function readOnly(client: KubeClient): KubeClient {
  return {
    close: () => client.close(),
    async request(request) {
      check(request);
      return client.request(request);
    },
    stream(request, silenceMs) {
      check(request);
      return client.stream(request, silenceMs);
    },
  };
}
