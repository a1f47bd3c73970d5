import type { Style, Terminal } from '../../shared/terminal.ts';

export interface Finding {
  state: 'ok' | 'note' | 'warning' | 'error';
  topic: string;
  message: string;
}

export const finding = (state: Finding['state'], topic: string, message: string): Finding => ({
  state,
  topic,
  message,
});

/** A check that cannot be made is itself a finding. */
export function checked(
  topic: string,
  check: Promise<Finding[]>,
  ifItFails: Finding['state'] = 'error',
): Promise<Finding[]> {
  return check.catch((error: Error) => [finding(ifItFails, topic, error.message)]);
}

const LOOKS: Record<Finding['state'], [sign: string, style: Style]> = {
  ok: ['✓', 'green'],
  note: ['·', 'dim'],
  warning: ['!', 'yellow'],
  error: ['✗', 'red'],
};

export function findingLines(findings: readonly Finding[], terminal: Terminal): string[] {
  const widest = Math.max(...findings.map(({ topic }) => topic.length));
  return findings.flatMap(({ state, topic, message }) => {
    const sign = terminal.paint(...LOOKS[state]);
    return terminal.width < 60
      ? terminal.wrap(terminal.paint(`${topic}: ${message}`), `${sign} `)
      : terminal.wrap(terminal.paint(message), `${sign} ${topic.padEnd(widest)}  `);
  });
}
