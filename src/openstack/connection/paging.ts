import type { Query, Request, Service } from '../api.ts';
import { SERVICES } from '../descriptors/index.ts';
import { CloudError, isFault } from '../errors.ts';
import { unexpectedReply } from './faults.ts';
import { fieldsOf, recordsOf, textOf, type Fields } from './untrusted.ts';

const MOST_PAGES = 10_000;
const MOST_ITEMS = 200_000;

/** Every item, or an error: a caller takes what is absent from a list for not being there. */
export async function allPages<Item>(
  request: Omit<Request, 'method'>,
  key: string,
  fetchPage: (query: Query) => Promise<unknown>,
): Promise<Item[]> {
  const { service } = request;
  const { name, paging = {} } = SERVICES[service];
  const query: Query = { ...request.query, ...(paging.limitEndsList && { limit: undefined }) };
  const items: Item[] = [];
  const visited = new Set<string>();
  // Without a link, any page that is as long as the first may be full.
  const byOffset = paging.byOffset?.includes(request.path[0] ?? '') ?? false;
  const ids = new Set<unknown>();
  // No cloud allows a single item to a page, so the commonest lists take one request.
  let pageSize = 2;
  let offset = 0;

  for (let position: Query | undefined = {}; position;) {
    const place = JSON.stringify(position);
    if (visited.has(place))
      throw new CloudError('unreachable', `${name}'s pages of ${key} go round in a circle`);
    if (visited.size >= MOST_PAGES || items.length > MOST_ITEMS) {
      throw new CloudError(
        'unreachable',
        `${name} lists more ${key} than the limit of ${MOST_PAGES} pages or ${MOST_ITEMS} items`,
      );
    }
    visited.add(place);

    const page: Fields = fieldsOf(
      await fetchPage({ ...query, ...position }).catch((error: unknown) => {
        // The item that marked our place was deleted. That is neither a bad request nor a missing collection.
        if (visited.size === 1 || !isFault(error, 'missing', 'invalid')) throw error;
        throw new CloudError(
          'conflict',
          `${key} changed while being listed: ${error.message}`,
          error.details,
        );
      }),
    );
    const found: unknown = page[key];
    if (!Array.isArray(found)) throw unexpectedReply(service, `a list of ${key}`);
    // An offset is no bookmark: an item that is added ahead of it brings the last one round again.
    const fresh = (found as Item[]).filter((item) => !byOffset || !ids.has(fieldsOf(item).id));
    for (const item of fresh) items.push(item);
    if (byOffset) for (const item of fresh) ids.add(fieldsOf(item).id);
    offset += found.length;

    const link = nextLink(page);
    if (page.truncated === true && !link) {
      throw new CloudError('unsupported', `${name} cut its list of ${key} short at its list_limit`);
    }
    pageSize = Math.max(pageSize, found.length);
    const full = found.length === pageSize;
    position = link ? positionIn(link) : byOffset && full && fresh.length > 0 ? { offset } : undefined;
  }
  return items;
}

/** One page of a service that links to the next. */
export function pageOf<Item>(
  service: Service,
  key: string,
  reply: unknown,
): { items: Item[]; isAll: boolean } {
  const page = fieldsOf(reply);
  const items: unknown = page[key];
  if (!Array.isArray(items)) throw unexpectedReply(service, `a list of ${key}`);
  return { items: items as Item[], isAll: !nextLink(page) };
}

/** Glance has `next`, Keystone `links.next`, and the rest a list under a key that ends in `_links`. */
function nextLink(page: Fields): string {
  const links = Object.entries(page).flatMap(([key, value]) =>
    key.endsWith('links') ? recordsOf(value) : [],
  );
  return textOf(page.next ?? fieldsOf(page.links).next ?? links.find(({ rel }) => rel === 'next')?.href);
}

/** Only the position is taken: behind a proxy a link's host is often wrong, and Octavia's links drop filters. */
function positionIn(link: string): Query {
  const parameters = [...new URLSearchParams(link.slice(link.indexOf('?') + 1))];
  return Object.fromEntries(parameters.filter(([name]) => name === 'marker' || name === 'offset'));
}
