// The ways in which OpenStack's web frameworks write an error, and the words that several services share.
import { isRecord } from '../../common/json.ts';
import { fieldsOf, textOf } from '../connection/untrusted.ts';

export type ErrorFormat = 'neutron' | 'wsme' | 'webob' | 'keystone' | 'named' | 'own';

export interface Complaint {
  message: string;
  /** The service's own name for the error. */
  type?: string;
  /** Undefined for a framework's stock words, which are about the URL and not about a resource. */
  format: ErrorFormat | undefined;
}

/** The stock words for an unknown URL, or for one that the requested microversion lacks. */
const NO_ROUTE = /^(The resource could not be found|Not Found)\.?$|is not supported on this method/;

export const OVER_QUOTA =
  /quota (exceeded|has been met)|exceed(s|ed)\b.*\bquota|maximum number of .* exceeded|limit exceeded/i;

/** A schema's complaint quotes the user's value, which could be any words at all. */
export const QUOTES_INPUT = /^Invalid input for/;

/** Neutron's words, which Nova and Octavia pass on. */
export const NO_FREE_ADDRESS = /no more IP addresses|unable to find any IP address/i;

/** Undefined if the body is in none of the formats, and so is not from a service. */
export function complaintIn(json: unknown): Complaint | undefined {
  const body = fieldsOf(json);
  if (body.NeutronError !== undefined) {
    const { message = body.NeutronError, type } = fieldsOf(body.NeutronError);
    const name = textOf(type) || undefined;
    return {
      message: textOf(message),
      type: name,
      format: name && name !== 'HTTPNotFound' ? 'neutron' : undefined,
    };
  }
  if (typeof body.faultstring === 'string') {
    return { message: body.faultstring, format: NO_ROUTE.test(body.faultstring) ? undefined : 'wsme' };
  }
  if (typeof body.title === 'string' && body.code !== undefined) {
    const message = textOf(body.message ?? body.description)
      .replaceAll('<br />', ' ')
      .trim();
    return { message, format: message && !NO_ROUTE.test(message) ? 'webob' : undefined };
  }
  // One key that names the error: `error` in Keystone; `itemNotFound`, `badRequest` and so on in the rest.
  const [type, inner] = Object.entries(body)[0] ?? [];
  if (!isRecord(inner) || typeof inner.message !== 'string' || inner.code === undefined) return undefined;
  if (type === 'error') return { message: inner.message, format: inner.title ? 'keystone' : undefined };
  const isRouted = type === 'itemNotFound' && !NO_ROUTE.test(inner.message);
  return { message: inner.message, type, format: isRouted ? 'named' : undefined };
}
