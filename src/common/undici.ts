// The parts of undici that we use. Its main module also loads fetch, WebSocket, caches and mocks, some 8 MiB of
// memory, so import values from here and only types from 'undici'. Of a dispatcher's methods, `request` works.
import connect from 'undici/lib/api/api-connect.js';
import request from 'undici/lib/api/api-request.js';
import Dispatcher from 'undici/lib/dispatcher/dispatcher.js';

Object.assign(Dispatcher.prototype, { connect, request });

export { default as Agent } from 'undici/lib/dispatcher/agent.js';
export { default as Pool } from 'undici/lib/dispatcher/pool.js';
export { default as ProxyAgent } from 'undici/lib/dispatcher/proxy-agent.js';
