import { STATUS_CODES } from 'node:http';
import { isRecord } from '../../common/json.ts';
import type { Service } from '../api.ts';
import { CloudError, type Fault } from '../errors.ts';
import { redact } from './redact.ts';
import { SERVICES } from './services.ts';
import { fieldsOf, printable, textOf } from './untrusted.ts';

export interface Reply {
  status: number;
  /** Undefined if the body is empty or not JSON. */
  json: unknown;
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

/** An error in one of OpenStack's own formats. */
interface Complaint {
  message: string;
  type?: string;
  /** The services that word a missing resource in this format. Their frameworks' "no such route" differs. */
  from: readonly Service[];
}

/** The stock words for an unknown URL, or for one that the requested microversion lacks. */
const NO_ROUTE = /^(The resource could not be found|Not Found)\.?$|is not supported on this method/;

function complaintIn(json: unknown): Complaint | undefined {
  const body = fieldsOf(json);
  if (body.NeutronError !== undefined) {
    const { message = body.NeutronError, type } = fieldsOf(body.NeutronError);
    const name = textOf(type) || undefined;
    return { message: textOf(message), type: name, from: name && name !== 'HTTPNotFound' ? ['network'] : [] };
  }
  if (typeof body.faultstring === 'string') {
    return {
      message: body.faultstring,
      from: NO_ROUTE.test(body.faultstring) ? [] : ['loadbalancer'],
    };
  }
  // WebOb and Pecan. Glance uses this format for everything, and Octavia for a member's missing pool.
  if (typeof body.title === 'string' && body.code !== undefined) {
    const message = textOf(body.message ?? body.description)
      .replaceAll('<br />', ' ')
      .trim();
    return { message, from: message && !NO_ROUTE.test(message) ? ['image', 'loadbalancer'] : [] };
  }
  // One key that names the error: `error` in Keystone; `itemNotFound`, `badRequest` and so on in the rest.
  const [type, inner] = Object.entries(body)[0] ?? [];
  if (!isRecord(inner) || typeof inner.message !== 'string' || inner.code === undefined) return undefined;
  if (type === 'error') return { message: inner.message, from: inner.title ? ['identity'] : [] };
  const routed = type === 'itemNotFound' && !NO_ROUTE.test(inner.message);
  return { message: inner.message, type, from: routed ? ['compute', 'volume', 'share'] : [] };
}

const OVER_QUOTA =
  /quota (exceeded|has been met)|exceed(s|ed)\b.*\bquota|maximum number of .* exceeded|limit exceeded/i;

/** States that pass, which these services report with the status of a bad request. */
const BUSY: Partial<Record<Service, RegExp>> = {
  compute:
    /status must be|\bin use\b|already attached|is not (active|ready)|no fixed ip addresses available|requires a subnet|failed to get (volume|image|snapshot)/i,
  volume: /status must be|\bin[ -]use\b|must not be migrating|is not active|with volumes present/i,
  network: /unable to find any ip address|does not contain any ipv4 subnet/i,
};

const NO_FREE_ADDRESS = /no more IP addresses|unable to find any IP address/i;

/** What the cloud does not offer just now. The words for a zone that is down are those for one that never was. */
const NOT_OFFERED: Partial<Record<Service, RegExp>> = {
  compute: /requested availability zone is not available/,
  volume: /Availability zone '.*' is invalid|only supported in these availability zones/,
  loadbalancer:
    /Invalid availability[ _]zone|is not allowed in this deployment|^Provider '.*' is not enabled/,
};

/** Octavia undoes a create that its provider refuses, so this 500 leaves no doubt. */
const PROVIDER_REFUSED = /^Provider '.*' reports error: /;
/** All that the amphora provider passes on when Neutron refuses it a port. */
const NO_VIP_PORT = /reports error: ConflictException: 409$/;

function faultOf(
  { service, method, url }: Asked,
  { status, requestId }: Reply,
  complaint?: Complaint,
): Fault {
  if (status === 401) return 'unauthorized';
  if (status === 429) return 'throttled';
  if (status >= 300 && status < 400) return 'misconfigured';
  // A reply to HEAD has no body: only the request ID shows that it came from the service.
  if (method === 'HEAD' && status === 404 && requestId) return 'missing';
  // Something in front of the service answered, and that proves nothing about the request or the resource.
  if (!complaint) return status === 403 ? 'forbidden' : 'unreachable';

  switch (status) {
    case 400:
      // A schema's complaint quotes the user's value, which could be any words at all.
      if (complaint.message.startsWith('Invalid input for')) return 'invalid';
      if (NOT_OFFERED[service]?.test(complaint.message)) return 'unsupported';
      return BUSY[service]?.test(complaint.message) ? 'conflict' : 'invalid';
    case 403:
      return OVER_QUOTA.test(complaint.message) ? 'quota' : 'forbidden';
    case 404:
      // Glance has no words of its own for a tag that is not there.
      if (service === 'image' && /\/images\/[^/]+\/tags\//.test(url.pathname)) return 'missing';
      return complaint.from.includes(service) ? 'missing' : 'unsupported';
    case 409:
      return /^OverQuota$|QuotaExceeded$/.test(complaint.type ?? '') ? 'quota' : 'conflict';
    case 410: // Glance: the image was deleted during its upload
    case 412:
    case 423:
      return 'conflict';
    case 413:
      return 'quota';
    case 500:
      if (method !== 'POST' || !PROVIDER_REFUSED.test(complaint.message)) return 'unreachable';
      return OVER_QUOTA.test(complaint.message) ? 'quota' : 'conflict';
    case 405:
    case 406:
    case 501:
      return 'unsupported';
    default:
      return status >= 500 || status === 408 ? 'unreachable' : 'invalid';
  }
}

/** The error for a reply that is not a success. */
export function replyError(asked: Asked, reply: Reply): CloudError {
  const { status, requestId, retryAfterMs } = reply;
  const complaint = complaintIn(reply.json);
  const fault = faultOf(asked, reply, complaint);
  const { name } = SERVICES[asked.service];
  const answer = `${status} ${STATUS_CODES[status] ?? ''}`.trim();

  let message = `${name} answered ${answer}`;
  if (complaint?.message) message += `: ${printable(redact(complaint.message, [asked.headers, asked.body]))}`;
  else if (status < 400) message += ', and redirects are not followed: check the URL of its endpoint';
  else if (!complaint && !requestId) message = `${name}, or a proxy in front of it, answered ${answer}`;
  if (status === 404 && fault === 'unsupported') message += ' (this cloud may lack that part of the API)';
  if (NO_VIP_PORT.test(complaint?.message ?? ''))
    message += ' (the VIP address is taken, its subnet is full, or the quota of ports is used up)';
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
