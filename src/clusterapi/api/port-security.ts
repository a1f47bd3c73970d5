// CAPO 0.14's OpenStackServer says `disablePortSecurity` where later ones say `enablePortSecurity`. Both are served.

interface Spellings {
  enablePortSecurity?: boolean;
  disablePortSecurity?: boolean;
}

/** A spec, or what it resolved to, with `enablePortSecurity` alone. */
export function inNewSpelling<T extends { ports?: Spellings[] }>(holder: T): T {
  const ports = holder.ports?.map(({ disablePortSecurity: disabled, ...port }) =>
    disabled === undefined ? port : { enablePortSecurity: !disabled, ...port },
  );
  return ports ? { ...holder, ports } : holder;
}

/** With both, so that either release of CAPO can take the object back. */
export function inBothSpellings<T extends { ports?: Spellings[] }>(holder: T): T {
  const ports = holder.ports?.map((port) =>
    port.enablePortSecurity === undefined ? port : { ...port, disablePortSecurity: !port.enablePortSecurity },
  );
  return ports ? { ...holder, ports } : holder;
}
