// What can befall one request. Each is given the call, and returns the reply that the operator sees.

const never = () => new Promise(() => {});

/**
 * A call has `perform()`, `answer(status)` for a reply in the server's place, `cut()` for a broken connection,
 * `deadlineMs` (when the operator gives up), `later(ms)`, `retried()`, `crash()` and `expireToken()`.
 */
export const FAULTS = {
  'crash before'(call) {
    call.crash();
    return never();
  },
  async 'crash after'(call) {
    await call.perform();
    call.crash();
    return never();
  },
  async 'lost reply'(call) {
    await call.perform();
    return call.cut();
  },
  /** The operator still waits, and the server's own work is long done. */
  async 'slow reply'(call) {
    const reply = await call.perform();
    await call.later(call.deadlineMs / 2);
    return reply;
  },
  async 'late reply'(call) {
    const reply = await call.perform();
    await call.later(call.deadlineMs * 1.5);
    return reply;
  },
  /** The operator has given up, and its retry is long done. */
  async 'late effect'(call) {
    await call.later(call.deadlineMs * 1.5);
    return call.perform();
  },
  /** A gateway gives up at once. The request goes on behind it, and lands just ahead of its retry. */
  'effect before retry'(call) {
    void call.retried().then(call.perform);
    return call.answer(504);
  },
  'effect after retry'(call) {
    void call
      .retried()
      .then(() => call.later(20))
      .then(call.perform);
    return call.answer(504);
  },
  500: (call) => call.answer(500),
  async '500 after effect'(call) {
    await call.perform();
    return call.answer(500);
  },
  429: (call) => call.answer(429),
  'expired token': (call) => call.expireToken(),
};

/** To a write to Kubernetes, these would be a late effect and a lost reply over again. */
export const CLOUD_ONLY = ['effect before retry', 'effect after retry', '500 after effect'];
