// Most of what sets the versions apart is fields that moved, so one table of moves serves both directions.
import { unique } from '../../common/collections.ts';
import { isList, isRecord } from '../../common/json.ts';
import { setAt, updateAt, valueAt, type Fields } from '../api/paths.ts';

export type Version = 'v1beta1' | 'v1beta2';

export function other(version: Version): Version {
  return version === 'v1beta1' ? 'v1beta2' : 'v1beta1';
}

/** A field's path in each version. `negated` is for a `disable…` that became an `enable…`. */
export type Move = Record<Version, string> & { negated?: boolean };

/** Converts one part of an object. Server-side apply also sends fragments, so no field can be counted on. */
export type Converter = (part: unknown, to: Version) => unknown;

/** An object that only groups moved fields, such as `apiServer`, comes and goes with them. */
export function moving(...moves: Move[]): Converter {
  return (part, to) => {
    if (!isRecord(part)) return part;
    const from = other(to);
    const vacated = moves.map((move) => move[from].split('.')[0]);
    let result: Fields = Object.fromEntries(Object.entries(part).filter(([key]) => !vacated.includes(key)));
    for (const move of moves) {
      const value = valueAt(part, move[from]);
      if (value !== undefined) result = setAt(result, move[to], move.negated ? !value : value);
    }
    return result;
  };
}

export function within(path: string, convert: Converter): Converter {
  return (part, to) => updateAt(part, path, (inner) => convert(inner, to));
}

export function only(version: Version, change: (part: unknown) => unknown): Converter {
  return (part, to) => (to === version ? change(part) : part);
}

export function inTurn(...converters: Converter[]): Converter {
  return (part, to) => converters.reduce((result, convert) => convert(result, to), part);
}

export function distinct(list: unknown): unknown {
  return isList(list) ? unique(list) : list;
}

export const ports = within(
  'ports.*',
  moving({ v1beta1: 'disablePortSecurity', v1beta2: 'enablePortSecurity', negated: true }),
);
