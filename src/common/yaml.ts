import { Composer, Lexer, LineCounter, Parser, isAlias, isMap, isScalar, isSeq, stringify } from 'yaml';
import type { CST, ErrorCode, ParsedNode, ScalarTag, Tags } from 'yaml';

export const YAML_LIMITS = {
  /** Of the text, and again of its data once aliases are expanded. */
  characters: 8 * 2 ** 20,
  /** Words and punctuation marks in one document. */
  tokens: 500_000,
  tokensInFile: 1_500_000,
  depth: 100,
  aliases: 1000,
};

/** Keys and list positions, from the top of a document. */
export type FieldPath = readonly (string | number)[];

export interface YamlDocument {
  value: unknown;
  line: number;
  /** The line of a field, or of the nearest thing around it that is written there. */
  lineOf: (field: FieldPath) => number;
}

/** Throws the problem, with the line that holds the offset. */
type Refuse = (offset: number, problem: string) => never;

const QUOTE_IT = 'put the value in single quotes';

/** The parser's own messages quote the text, which may be a password. */
const PROBLEMS: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: `a backslash in double quotes starts an unknown escape; ${QUOTE_IT}`,
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_SCALAR_START: `a value starts with a character that YAML reserves; ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value that holds ": " is not in quotes',
  MISSING_CHAR: 'a colon, space, comma, closing quote or bracket is missing',
  MULTILINE_IMPLICIT_KEY: 'a key is not followed by a colon and a space',
  TAB_AS_INDENT: 'the line is indented with a tab; use spaces',
  TAG_RESOLVE_FAILED: `a value starts with "!" but is no known tag; ${QUOTE_IT}`,
};

const DECIMAL = String.raw`(\d[\d_]*(\.[\d_]*)?|\.\d[\d_]*)(e[-+]?\d+)?`;

/** Numbers as Go reads them. The library's also take in `e5` and `.`, and sexagesimals such as a MAC address. */
const numbers = ['int', 'float'].map((type): ScalarTag => ({
  tag: `tag:yaml.org,2002:${type}`,
  default: true,
  test: new RegExp(`^[-+]?(0[box][\\da-f_]+|${DECIMAL})$`, 'i'),
  resolve(text) {
    const size = Number(text.replace(/^[-+]|_/g, '').replace(/^0(?=[0-7]+$)/, '0o'));
    if (!Number.isFinite(size)) return text;
    return text.startsWith('-') ? 0 - size : size;
  },
}));

/** The part of YAML 1.1 that kubectl turns into JSON. Timestamps stay text. */
function kubectlTags(tags: Tags): Tags {
  const kept = tags.filter(
    (tag) => typeof tag !== 'string' && /:(map|seq|str|null|bool|merge)$/.test(tag.tag),
  );
  return [...kept, ...numbers];
}

/**
 * The documents that are not empty, read as kubectl reads them. With `scalars: 'text'`, all but null stays as it was
 * typed, so that the password 007 does not become 7. Errors start with `source:line` and never quote the text.
 */
export function readYaml(
  text: string,
  source: string,
  { scalars }: { scalars?: 'text' } = {},
): YamlDocument[] {
  if (text.length > YAML_LIMITS.characters) throw new Error(`${source}:1: larger than the limit of 8 MiB`);
  if (text.includes('\0')) throw new Error(`${source}:1: not UTF-8 text; save it as UTF-8`);

  const lines = new LineCounter();
  lines.addNewLine(0);
  const refuse: Refuse = (offset, problem) => {
    throw new Error(`${source}:${lines.linePos(offset).line}: ${problem}`);
  };
  const composer = new Composer({
    version: '1.1',
    merge: true,
    uniqueKeys: false, // the last one wins, as in kubectl and the OpenStack clients
    logLevel: 'silent',
    ...(scalars === 'text'
      ? { schema: 'failsafe', customTags: ['null'], resolveKnownTags: false }
      : { schema: 'yaml-1.1', customTags: kubectlTags }),
  });

  // Files that were joined with `cat` have a BOM at the start of each part.
  const clean = text.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
  const tooLong = excessIn(clean);
  if (tooLong) throw new Error(`${source}:${tooLong}`);
  const check = structureCheck(refuse);
  const documents: YamlDocument[] = [];
  for (const document of composer.compose(tokens(clean, lines, refuse))) {
    const unknownTags = document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED');
    // Where everything is text, `!!int` and its like are harmless.
    const [error] = [...document.errors, ...unknownTags.filter(({ pos }) => !isCoreTag(clean, pos[0]))];
    if (error) refuse(error.pos[0], PROBLEMS[error.code] ?? 'this is not valid YAML');
    check(document.contents);
    const value: unknown = document.toJS({ maxAliasCount: -1 });
    const { contents } = document;
    const lineOf = (field: FieldPath) => lines.linePos(offsetOf(contents, field, contents?.range[0])).line;
    if (value !== null) documents.push({ value, line: lineOf([]), lineOf });
  }
  return documents;
}

function offsetOf(node: ParsedNode | null | undefined, [step, ...rest]: FieldPath, here = 0): number {
  if (isSeq<ParsedNode>(node) && typeof step === 'number') {
    return offsetOf(node.items[step], rest, node.items[step]?.range[0] ?? here);
  }
  if (!isMap<ParsedNode, ParsedNode | null>(node)) return here;
  const entry = node.items.findLast(({ key }) => isScalar(key) && key.value === step);
  return entry ? offsetOf(entry.value, rest, entry.key.range[0]) : here;
}

function isCoreTag(text: string, offset: number): boolean {
  return /^!!(int|float|bool)\s/.test(text.slice(offset, offset + 8));
}

/** Counting is many times cheaper than parsing. Returns the line and the problem. */
function excessIn(text: string): string | undefined {
  const { tokens: most, tokensInFile: mostInFile } = YAML_LIMITS;
  if (text.length <= most) return undefined;
  let [inFile, before, offset, start] = [0, 0, 0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme === '---') [before, start] = [inFile, offset];
    // The lexer's own marks are control characters, and are not in the text.
    if (lexeme > '\x1f' || /^\s/.test(lexeme)) offset += lexeme.length;
    if (lexeme > ' ') inFile++;
    if (inFile - before <= most && inFile <= mostInFile) continue;
    const head = text.slice(start, start + 2000);
    const [kind, name] = [/^kind: *(\w+)/m, /^metadata:[^]*?\bname: *([\w.-]+)/m].map(
      (field) => field.exec(head)?.[1],
    );
    const object = kind && name ? `${kind}/${name}: ` : '';
    const problem =
      inFile > mostInFile
        ? `the file is longer than the limit of ${mostInFile} tokens; split it`
        : `the document is longer than the limit of ${most} tokens`;
    return `${text.slice(0, offset).split('\n').length}: ${object}${problem}`;
  }
  return undefined;
}

/** Parses, and stops at a limit before the rest has cost time or memory. */
function* tokens(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // Besides the collections, the stack holds the document and the current scalar.
    if (parser.stack.length > YAML_LIMITS.depth + 2) {
      refuse(parser.offset, `nested deeper than the limit of ${YAML_LIMITS.depth} levels`);
    }
  }
  yield* parser.end();
}

/** Refuses what cannot become plain data of a bounded size. The size adds up over a file's documents. */
function structureCheck(refuse: Refuse): (root: ParsedNode | null) => void {
  const anchors = new Map<string, { node: ParsedNode; size: number }>();
  let aliases = 0;
  let size = 0;
  const target = (node: ParsedNode | null) => (isAlias(node) ? anchors.get(node.source)?.node : node);

  function visit(node: ParsedNode | null): void {
    if (!node) return;
    const [offset] = node.range;
    const before = size;
    // Until its node is complete an anchor is unknown, which also rules out cycles.
    if (node.anchor) anchors.delete(node.anchor);
    if (isAlias(node)) {
      if (++aliases > YAML_LIMITS.aliases)
        refuse(offset, `more than the limit of ${YAML_LIMITS.aliases} aliases`);
      size +=
        anchors.get(node.source)?.size ??
        refuse(offset, `a value starts with "*" but names no earlier anchor; if it is text, ${QUOTE_IT}`);
      if (size > YAML_LIMITS.characters) refuse(offset, 'aliases expand to more than the limit of 8 MiB');
    } else if (isScalar(node)) size += node.source.length + 1;
    else if (isSeq(node)) {
      size += 2;
      node.items.forEach(visit);
    } else {
      size += 2;
      for (const { key, value } of node.items) {
        visit(key);
        visit(value);
        checkEntry(key, value);
      }
    }
    if (node.anchor) anchors.set(node.anchor, { node, size: size - before });
  }

  function checkEntry(key: ParsedNode, value: ParsedNode | null): void {
    const [offset] = key.range;
    const name = target(key);
    if (!isScalar(name)) refuse(offset, 'a key is not plain text; is a {{ template }} left unfilled?');
    if (name.source === '<<' && name.type === 'PLAIN') {
      const merged = target(value);
      const sources = isSeq<ParsedNode>(merged) ? merged.items.map(target) : [merged];
      if (!sources.every(isMap)) refuse(offset, '"<<" merges only mappings');
    }
  }

  return (root) => {
    anchors.clear();
    aliases = 0;
    visit(root);
  };
}

/** One text for all the documents, which readers of YAML 1.1 and 1.2 understand alike. */
export function writeYaml(documents: readonly unknown[]): string {
  return documents
    .map((document) =>
      stringify(document, { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 }),
    )
    .join('---\n');
}
