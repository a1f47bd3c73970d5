// Validation errors quote the value that they refuse, and that may be a password.
const SECRET_FIELD =
  /password|secret|token$|^(authorization|adminPass|user_data|private_key|payload|blob|uri)$/;

function secretsIn(value: unknown, secret = false): string[] {
  if (typeof value === 'string') return secret && value ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  // Keystone nests the user's name under `password`, and the token under `token.id`.
  const holdsId = secret && !Array.isArray(value);
  return Object.entries(value).flatMap(([key, inner]) =>
    secretsIn(inner, SECRET_FIELD.test(key) || (holdsId && key === 'id')),
  );
}

/** Keystone appends the schema and the refused value, wrapped over lines so that no search would find it. */
const SCHEMA_DUMP = /\s+Failed validating '.*/s;
const ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Text as Python quotes it, with an apostrophe escaped and not. */
function inPython(text: string): string[] {
  const escaped = text.replace(/(?! )[\\\p{C}\p{Z}]/gu, (character) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16);
    const [letter, width] = hex.length <= 2 ? ['x', 2] : hex.length <= 4 ? ['u', 4] : ['U', 8];
    return ESCAPES[character] ?? `\\${letter}${hex.padStart(width, '0')}`;
  });
  return [escaped.replaceAll("'", "\\'"), escaped];
}

/** The message without the secrets in what was sent. A short one is hidden only where it stands alone. */
export function redact(message: string, sent: unknown): string {
  const spellings = secretsIn(sent).flatMap((secret) => [...inPython(secret), secret]);
  return spellings.reduce(
    (text, secret) => {
      if (secret.length >= 8) return text.replaceAll(secret, '***');
      return text.replace(new RegExp(`(?<!\\w)${secret.replace(/\W/g, '\\$&')}(?!\\w)`, 'g'), '***');
    },
    message.replace(SCHEMA_DUMP, ''),
  );
}
