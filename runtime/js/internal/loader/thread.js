// The thread on which the hooks of `module.register` run. Both its sides are here.
'use strict';

const process = require('process');
const { coded } = require('internal/errors');
const { MessageChannel, receive } = require('internal/port');
const { Worker, internalEntry } = require('worker_threads');
const { packError, unpackError } = require('internal/thread-errors');

exports.HookThread = class HookThread {
  #port;
  /** It is 1 once an answer is there. */
  #signal = new Int32Array(new SharedArrayBuffer(4));

  constructor() {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    const workerData = { port: port2, signal: this.#signal };
    new Worker('internal/loader/thread', { [internalEntry]: true, workerData, transferList: [port2] }).unref();
  }

  ask(kind, subject, context, transferList) {
    this.#port.postMessage([kind, subject, context], transferList);
    Atomics.wait(this.#signal, 0, 0);
    Atomics.store(this.#signal, 0, 0);
    const [outcome, value] = receive(this.#port).message;
    if (outcome === 'exit') process.exit(value);
    if (outcome === 'error') throw unpackError(value);
    return value;
  }
};

exports.main = ({ port, signal }) => {
  const esm = require('internal/esm');
  const { defaults, runChain, textOf } = require('internal/loader/chain');
  const chains = { resolve: [], load: [] };
  const later = async (compute, use) => use(await compute());
  const run = (kind, subject, context) => runChain(kind, chains[kind], async (...args) => defaults[kind](...args), later, subject, context);
  const services = {
    async register(specifier, { data, ...context }) {
      const hooks = await esm.importFrom((await run('resolve', specifier, context)).url, '[hooks]');
      for (const kind of Object.keys(chains)) if (hooks[kind]) chains[kind].push(hooks[kind]);
      await hooks.initialize?.(data);
    },
    async resolve(specifier, context) {
      const { url, format, importAttributes = context.importAttributes } = await run('resolve', specifier, context);
      return { url, format, importAttributes };
    },
    async load(url, context) {
      const { format, source } = await run('load', url, context);
      return { format, source: textOf(source) };
    },
  };
  const answer = (...message) => {
    port.postMessage(message);
    port.ref();
    Atomics.store(signal, 0, 1);
    Atomics.notify(signal, 0);
  };
  port.on('message', ([kind, subject, context]) => {
    // So that the loop runs dry if the hook waits for nothing.
    port.unref();
    services[kind](subject, context).then((value) => answer('value', value)).catch((error) => answer('error', packError(error)));
  });
  process.on('beforeExit', () => answer('error', packError(coded(Error, 'ERR_ASYNC_LOADER_REQUEST_NEVER_SETTLED', 'A loader hook never settled'))));
  process.on('uncaughtExceptionMonitor', (error) => process.listenerCount('uncaughtException') > 0 || answer('error', packError(error)));
  process.on('exit', (code) => answer('exit', code));
};
