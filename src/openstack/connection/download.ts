import { STATUS_CODES } from 'node:http';
import { unescape } from 'node:querystring';
import { Readable, finished } from 'node:stream';
import { CloudError, isFault } from '../errors.ts';
import { Deadline, unlessAborted } from './deadline.ts';
import { LIMITS, type Line } from './exchange.ts';
import { transportError } from './faults.ts';
import type { Carrier } from './transport.ts';
import { httpUrl, printable } from './untrusted.ts';

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Streams a URL. Its errors, the stream's included, leave out the userinfo and the query, which may be secrets. */
export async function download(line: Line, transport: Carrier, address: string): Promise<Readable> {
  const url = httpUrl(address);
  if (!url) throw new CloudError('invalid', 'the URL to download is not an http:// or https:// URL');
  const what = `cannot download ${printable(url.origin + url.pathname)}`;
  const deadline = new Deadline(line.clock, line.closed);

  let body: Readable;
  try {
    deadline.allow(LIMITS.replyMs, 'reply');
    body = await unlessAborted(deadline.signal, open(url, transport, line.userAgent, deadline.signal));
    deadline.suspend();
  } catch (error) {
    deadline.end();
    // The address policy's refusal, which here says nothing about the credentials.
    if (isFault(error, 'misconfigured')) throw new CloudError('forbidden', `${what}: ${error.message}`);
    throw transportError(what, error);
  }

  return withProgress(body, deadline, what);
}

async function open(
  first: URL,
  transport: Carrier,
  userAgent: string,
  signal: AbortSignal,
): Promise<Readable> {
  let url = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const headers = { 'user-agent': userAgent, ...basicAuth(url.origin === first.origin ? first : url) };
    const {
      statusCode,
      headers: replied,
      body,
    } = await transport.send(url, { method: 'GET', headers, signal });
    // Destroying a body that is unread raises an error.
    body.on('error', () => {});
    if (statusCode === 200) return body;
    body.destroy();

    if (!REDIRECTS.includes(statusCode) || typeof replied.location !== 'string') {
      throw new Error(`${url.host} answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`);
    }
    const next = httpUrl(replied.location, url);
    if (!next) throw new Error(`${url.host} redirects to something other than http or https`);
    url = next;
  }
  throw new Error(`more than ${MOST_REDIRECTS} redirects`);
}

function basicAuth({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}` };
}

/** Only waiting for the server counts against the deadline. A slow reader does not. */
function withProgress(body: Readable, deadline: Deadline, what: string): Readable {
  const stream = new Readable({
    read() {
      deadline.allow(LIMITS.progressMs, 'progress');
      body.resume();
    },
    destroy(error, done) {
      deadline.end();
      body.destroy();
      done(error);
    },
  });
  body.pause().on('data', (chunk) => {
    deadline.suspend();
    if (!stream.push(chunk)) body.pause();
  });
  finished(body, (error) => {
    deadline.end();
    if (error) stream.destroy(transportError(what, error));
    else stream.push(null);
  });
  // An error that comes before anyone reads is met again by the reader.
  return stream.on('error', () => {});
}
