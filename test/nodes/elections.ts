// For every elected controller. A starved host would trip the usual deadline of ten seconds.

/** As kubeadm takes them. */
export const ELECTION_ARGS = [
  { name: 'leader-elect-lease-duration', value: '40s' },
  { name: 'leader-elect-renew-deadline', value: '30s' },
  { name: 'leader-elect-retry-period', value: '5s' },
];

export const ELECTION_FLAGS = ELECTION_ARGS.map(({ name, value }) => `--${name}=${value}`);
