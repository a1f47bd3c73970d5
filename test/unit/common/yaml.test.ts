import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readYaml, writeYaml } from '../../../src/common/yaml.ts';

const valueOf = (text: string) => readYaml(text, 'f.yaml')[0]?.value;

describe('readYaml', () => {
  test.each([
    ['yes', true],
    ['Off', false],
    ['0644', 420],
    ['0o17', 15],
    ['-0X1F', -31],
    ['089', 89],
    ['0_', 0],
    ['1e999', '1e999'],
    ['!!float 2', 2],
    ['1_000', 1000],
    ['-1.5e3', -1500],
    ['.5', 0.5],
    ['~', null],
    ['52:54:00:12:34:56', '52:54:00:12:34:56'],
    ['2024-01-02', '2024-01-02'],
    ['2024-01-02T03:04:05Z', '2024-01-02T03:04:05Z'],
    ['e5', 'e5'],
    ['.', '.'],
    ['0x_', '0x_'],
    ['10.0.0.1', '10.0.0.1'],
    ['!!str 12', '12'],
    ['{k: 1, k: 2}', { k: 2 }],
  ])('reads %s as kubectl does', (text, value) => {
    expect(valueOf(`a: ${text}`)).toEqual({ a: value });
  });

  test('keeps scalars as typed when asked to', () => {
    const text = 'base: &b {a: 007, b: 1.10}\nall: {<<: *b, c: no, d: !!int 5, e: }';
    expect(readYaml(text, 'f', { scalars: 'text' })[0]?.value).toMatchObject({
      all: { a: '007', b: '1.10', c: 'no', d: '5', e: null },
    });
  });

  test.each(['\n', '\r\n', '\r'])('skips empty documents and BOMs, and gives lines ending in %j', (eol) => {
    const text = '\uFEFF# note\n---\n---\na: |\n  x\n  y\n\uFEFF---\n# note\nb: 2\n---\n'.replaceAll(
      '\n',
      eol,
    );
    expect(readYaml(text, 'f')).toEqual([
      { value: { a: 'x\ny\n' }, line: 4, lineOf: expect.any(Function) },
      { value: { b: 2 }, line: 9, lineOf: expect.any(Function) },
    ]);
  });

  test('merges anchors, however often one is used', () => {
    const text = `- &a {p: 1, q: 1}\n- &b {r: 1}\n${'- {<<: [*a, *b], q: 2}\n'.repeat(200)}`;
    expect(valueOf(text)).toHaveProperty('201', { p: 1, q: 2, r: 1 });
  });

  test('takes __proto__ as an ordinary key', () => {
    expect(Object.keys(valueOf('__proto__: {a: 1}') as object)).toEqual(['__proto__']);
  });

  test.each([
    ['b: *hunter2', 'names no earlier anchor'],
    ['b: !hunter2', 'no known tag'],
    ['b: @hunter2', 'YAML reserves'],
    ['b: "hunter2\\q"', 'unknown escape'],
    ['b: "hunter2', 'closing quote'],
    ['b: hunter2: x', 'not in quotes'],
    ['b: |hunter2', 'not valid YAML'],
    ['b: {{ hunter2 }}', 'template'],
    ['b: &hunter2 [*hunter2]', 'names no earlier anchor'],
    ['<<: hunter2', 'merges only mappings'],
    ['\tb: hunter2', 'tab'],
  ])('names the line and the cause of %j without quoting it', (line, cause) => {
    const read = () => valueOf(`a: {}\n${line}`);
    expect(read).toThrow(new RegExp(`^f.yaml:2: .*${cause}`));
    expect(read).not.toThrow(/hunter2/);
  });

  const laughs = Array.from({ length: 30 }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}]\n`).join('');
  test.each([
    ['larger than', 'a'.repeat(2 ** 23 + 1)],
    ['nested deeper', '['.repeat(100_000)],
    ['nested deeper', '- '.repeat(100_000)],
    ['500000 tokens', `[${'a,'.repeat(260_000)}]`],
    ['1000 aliases', `- &a x\n${'- *a\n'.repeat(1001)}`],
    ['aliases expand', `- &a0 x\n${laughs}`],
    ['UTF-8', Buffer.from('a: 1', 'utf16le').toString()],
  ])('refuses with "%s"', (limit, text) => {
    expect(() => valueOf(text)).toThrow(limit);
  });
});

describe('writeYaml', () => {
  test('is read back unchanged', () => {
    const tricky = fc.constantFrom(
      'no',
      'y',
      '0644',
      '0o17',
      '1e3',
      '1_0',
      '~',
      '<<',
      '---',
      '\uFEFFa',
      'a\n\uFEFFb',
      'a\r\nb',
    );
    const text = fc.oneof(tricky, fc.string(), fc.string({ unit: 'binary' }));
    // A BOM that starts a line is not part of the key after it.
    const key = text.filter((name) => !name.startsWith('\uFEFF'));
    const document = fc.dictionary(key, fc.oneof(text, fc.integer(), fc.boolean(), fc.array(text)));
    fc.assert(
      fc.property(fc.array(document), (documents) => {
        expect(readYaml(writeYaml(documents), 'f').map(({ value }) => value)).toEqual(documents);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test('writes a repeated object out in full', () => {
    const shared = { k: 1 };
    expect(writeYaml([{ a: shared, b: shared }, { c: 'on' }])).toBe('a:\n  k: 1\nb:\n  k: 1\n---\nc: "on"\n');
  });
});
