// A refusal is the path of a field, a colon, and what is wrong with it.

/** The refusals for each item of a list, given that item's path. */
export function each<T>(
  list: readonly T[] | undefined,
  at: string,
  check: (item: T, at: string) => string[],
): string[] {
  return list?.flatMap((item, index) => check(item, `${at}[${index}]`)) ?? [];
}

export function refuseIf(wrong: unknown, at: string, why: string): string[] {
  return wrong ? [`${at}: ${why}`] : [];
}

export function refuseEmpty(value: string, at: string): string[] {
  return refuseIf(!value, at, 'must not be empty');
}
