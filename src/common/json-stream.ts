import { YAML_LIMITS, type YamlDocument } from './yaml.ts';

/** Several JSON objects in a row, as `jq` prints them and kubectl takes them. Undefined for any other text. */
export function readJsonStream(text: string): YamlDocument[] | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  const documents: YamlDocument[] = [];
  let [depth, start, line, isQuoted] = [0, 0, 1, false];
  let firstLine = line;
  for (const { 0: mark, index } of text.matchAll(/\\.|["{}[\]\n]/g)) {
    if (mark === '\n') line++;
    else if (mark === '"') isQuoted = !isQuoted;
    else if (isQuoted) continue;
    else if ('{['.includes(mark)) {
      if (depth === 0) firstLine = line;
      if (++depth > YAML_LIMITS.depth) return undefined;
    } else if (--depth === 0) {
      const here = firstLine;
      try {
        documents.push({
          value: JSON.parse(text.slice(start, (start = index + 1)).trim()),
          line: here,
          lineOf: () => here,
        });
      } catch {
        return undefined;
      }
    }
  }
  // A lone object is read as YAML, which knows the line of each field.
  return documents.length > 1 && text.slice(start).trim() === '' ? documents : undefined;
}
