export function table(heads: string[], rows: string[][]): string {
  const cell = (text: string) => text.replaceAll('|', '\\|').replaceAll('\n', ' ');
  return [heads, heads.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}

export function paragraphs(texts: string[]): string {
  return `${texts.filter(Boolean).join('\n\n')}\n`;
}
