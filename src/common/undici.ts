// The parts of undici that we use. Its main module also loads fetch, WebSocket, caches and mocks, some 8 MiB of
// memory, so import values from here and only types from 'undici'. Of a dispatcher's methods, `request` works.
import { setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';
import connect from 'undici/lib/api/api-connect.js';
import request from 'undici/lib/api/api-request.js';
import Dispatcher from 'undici/lib/dispatcher/dispatcher.js';

Object.assign(Dispatcher.prototype, { connect, request });

// Node drops each of a host's addresses for the next after 250 ms, which is less than the way to a distant cloud.
// This outlasts one lost packet too. It is set for the process, so that proxies and trace exporters have it as well.
setDefaultAutoSelectFamilyAttemptTimeout(2000);

export { default as Agent } from 'undici/lib/dispatcher/agent.js';
export { default as Pool } from 'undici/lib/dispatcher/pool.js';
export { default as ProxyAgent } from 'undici/lib/dispatcher/proxy-agent.js';
