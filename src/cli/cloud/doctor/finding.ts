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
