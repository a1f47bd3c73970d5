// What the tables of field edits are built from.
export const two = (kind, spec = {}) =>
  ['a', 'b'].map((name) => [kind, name, typeof spec === 'function' ? spec(name) : spec]);
const subnet = (name, networkRef, cidr) => [
  'Subnet',
  name,
  { networkRef, cidr, ipVersion: cidr.includes(':') ? 6 : 4 },
];
export const networks = [...two('Network'), subnet('a', 'a', '10.1.0.0/24'), subnet('b', 'b', '10.2.0.0/24')];
export const ports = [...networks, ...two('Port', { networkRef: 'a', addresses: [{ subnetRef: 'a' }] })];
export const projects = two('Project');

export const named = { name: 'other' };
export const described = { ...named, description: 'other' };

/** An edit that the schema's own rules allow only together with another. */
export const along = (value, others) => ({ $along: others, value });
