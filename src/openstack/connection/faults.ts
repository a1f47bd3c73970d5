import { STATUS_CODES } from 'node:http';
import type { Service } from '../api.ts';
import type { Exception } from '../descriptors/descriptor.ts';
import {
  complaintIn,
  NO_FREE_ADDRESS,
  OVER_QUOTA,
  QUOTES_INPUT,
  type Complaint,
} from '../descriptors/error-formats.ts';
import { SERVICES } from '../descriptors/index.ts';
import { CloudError, type Fault } from '../errors.ts';
import { redact } from './redact.ts';
import { fieldsOf, printable, textOf } from './untrusted.ts';

export interface Reply {
  status: number;
  /** Undefined if the body is empty or not JSON. */
  json: unknown;
  /** The body of a failure, if it is not JSON. */
  text?: string;
  headers?: Record<string, string>;
  date: number;
  requestId?: string;
  retryAfterMs?: number;
  subjectToken?: string;
}

/** What a failed request was. */
export interface Asked {
  service: Service;
  method: string;
  url: URL;
  headers?: Record<string, string>;
  body?: unknown;
}

/** What a status means when it comes from the service, unless its descriptor says otherwise. */
const USUAL: Record<number, Fault> = {
  403: 'forbidden',
  405: 'unsupported',
  406: 'unsupported',
  408: 'unreachable',
  409: 'conflict',
  412: 'conflict',
  413: 'quota',
  423: 'conflict',
  501: 'unsupported',
};

type Reading = Pick<Exception, 'means' | 'hint'>;

function read({ service, method, url }: Asked, { status, requestId }: Reply, complaint?: Complaint): Reading {
  if (status === 401) return { means: 'unauthorized' };
  if (status === 429) return { means: 'throttled' };
  if (status >= 300 && status < 400) return { means: 'misconfigured' };
  // A reply to HEAD has no body: only the request ID shows that it came from the service.
  if (method === 'HEAD' && status === 404 && requestId) return { means: 'missing' };
  // Something in front of the service answered, and that proves nothing about the request or the resource.
  if (!complaint) return { means: status === 403 ? 'forbidden' : 'unreachable' };

  const { message, type = '', format } = complaint;
  if (status === 400 && QUOTES_INPUT.test(message)) return { means: 'invalid' };
  const { missingIn, exceptions = [] } = SERVICES[service].errors;
  const exception = exceptions.find(
    (each) =>
      each.status === status &&
      (each.method ?? method) === method &&
      (each.path?.test(url.pathname) ?? true) &&
      (each.says?.test(message) ?? true) &&
      (each.type?.test(type) ?? true),
  );
  if (exception) return exception;
  if (status === 403 && OVER_QUOTA.test(message)) return { means: 'quota' };
  if (status !== 404) return { means: USUAL[status] ?? (status >= 500 ? 'unreachable' : 'invalid') };
  if (format && missingIn.includes(format)) return { means: 'missing' };
  return { means: 'unsupported', hint: 'this cloud may lack that part of the API' };
}

/** The error for a reply that is not a success. */
export function replyError(asked: Asked, reply: Reply): CloudError {
  const { status, requestId, retryAfterMs } = reply;
  const { name, errors } = SERVICES[asked.service];
  const complaint =
    errors.read?.(fieldsOf(reply.json)) ??
    complaintIn(reply.json) ??
    (requestId ? errors.readText?.(reply.text ?? '') : undefined);
  const { means: fault, hint } = read(asked, reply, complaint);
  const answer = `${status} ${STATUS_CODES[status] ?? ''}`.trim();

  let message = `${name} answered ${answer}`;
  if (complaint?.message) message += `: ${printable(redact(complaint.message, [asked.headers, asked.body]))}`;
  else if (status < 400) message += ', and redirects are not followed: check the URL of its endpoint';
  else if (!complaint && !requestId) message = `${name}, or a proxy in front of it, answered ${answer}`;
  if (hint) message += ` (${hint})`;
  if (requestId) message += ` (request ${requestId})`;

  const type = complaint?.type?.match(/^\w{1,80}$/)?.[0];
  const isFull = fault === 'conflict' && NO_FREE_ADDRESS.test(complaint?.message ?? '');
  const particular = isFull ? 'NoFreeAddress' : undefined;
  return new CloudError(fault, message, { status, type, requestId, retryAfterMs, particular });
}

/** The error for a success whose body is not what the API promises, such as a portal's sign-in page. */
export function unexpectedReply(service: Service, expected: string): CloudError {
  return new CloudError(
    'unreachable',
    `${SERVICES[service].name}'s endpoint did not answer with ${expected}`,
  );
}

const TRANSPORT_PROBLEMS: [code: RegExp, problem: string][] = [
  [/^ECONNREFUSED$/, 'the connection was refused'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'the host name does not resolve'],
  [/^(ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/, 'connecting timed out'],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET|UND_ERR_RES_CONTENT_LENGTH_MISMATCH)$/, 'the connection broke'],
  [/^(EHOSTUNREACH|ENETUNREACH)$/, 'there is no route to the host'],
  [
    /^ERR_SSL_.*ALERT_(CERTIFICATE_\w+|BAD_CERTIFICATE|UNKNOWN_CA)$/,
    "it wants a client certificate that it trusts; put one in the Secret's keys cert and key",
  ],
  [/^ERR_SSL_/, 'the TLS handshake failed; does it speak https?'],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, 'its certificate is for another host name'],
  [
    /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY)/,
    "its certificate is not trusted; put its CA in the Secret's cacert key",
  ],
  [/^HPE_|^HTTPParserError$/, 'the reply is not HTTP'],
];

/** The error for an exchange that brought no whole reply. It keeps no `cause`, which could hold the reply's bytes. */
export function transportError(who: string, error: unknown): CloudError {
  if (error instanceof CloudError) return error;
  const { code, name, message } = fieldsOf(error);
  const known = TRANSPORT_PROBLEMS.find(([pattern]) => pattern.test(textOf(code) || textOf(name)));
  return new CloudError('unreachable', `${who}: ${known?.[1] ?? printable(textOf(message) || textOf(code))}`);
}
