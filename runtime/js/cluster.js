// Processes that share a port. The primary listens, and hands the connections to its workers in turn.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const EventEmitter = require('events');
const process = require('process');

const cluster = (module.exports = new EventEmitter());
const ownId = process.connected ? process.env.NODE_UNIQUE_ID : undefined;
delete process.env.NODE_UNIQUE_ID;

const tell = (target, act, details, ...rest) => target.connected && target.send({ cmd: 'NODE_CLUSTER', act, ...details }, ...rest);
const hear = (target, acts) => target.on('internalMessage', (message, fd) => message.cmd === 'NODE_CLUSTER' && acts[message.act](message, fd));

class Worker extends EventEmitter {
  exitedAfterDisconnect = undefined;
  state = 'none';

  constructor(id, child) {
    super();
    Object.assign(this, { id, process: child });
    child.on('message', (...args) => {
      this.emit('message', ...args);
      cluster.emit('message', this, ...args);
    });
  }

  send(...args) {
    return this.process.send(...args);
  }

  isConnected() {
    return this.process.connected;
  }

  isDead() {
    return this.process.exitCode != null || this.process.signalCode != null;
  }

  destroy(signal) {
    this.kill(signal);
  }
}

function startPrimary() {
  /** By address: the listener, and the workers that it serves in turn. */
  const ports = new Map();
  let lastId = 0;
  const announce = (worker, event, ...args) => {
    worker.emit(event, ...args);
    cluster.emit(event, worker, ...args);
  };
  const leave = (worker, key) => {
    const port = ports.get(key);
    if (!port?.workers.delete(worker) || port.workers.size > 0) return;
    port.listener.close();
    ports.delete(key);
  };
  const leaveAll = (worker) => [...ports.keys()].forEach((key) => leave(worker, key));
  const open = (where, key) => {
    const workers = new Set();
    const listener = new (require('internal/net/server').Listener)(where, (fd) => {
      const [worker] = workers;
      workers.delete(worker);
      workers.add(worker);
      if (worker.isConnected()) tell(worker.process, 'connection', { key }, fd, () => descriptors.close(fd));
      else descriptors.close(fd);
    });
    return ports.set(key, { listener, workers }).get(key);
  };

  function listen(worker, { where, key }) {
    let port;
    try {
      port = ports.get(key) ?? open(where, key);
    } catch (error) {
      return tell(worker.process, 'bound', { key, error: { ...error, message: error.message } });
    }
    port.workers.add(worker);
    const { address } = port.listener;
    tell(worker.process, 'bound', { key, address });
    worker.state = 'listening';
    return announce(worker, 'listening', { address: where.path ?? where.host ?? null, port: address.port, addressType: where.path ? -1 : 4 });
  }

  Object.assign(Worker.prototype, {
    kill(signal) {
      this.process.kill(signal);
    },
    disconnect() {
      this.exitedAfterDisconnect = true;
      leaveAll(this);
      tell(this.process, 'disconnect');
      return this;
    },
  });
  Object.assign(cluster, {
    workers: {},
    settings: {},
    setupPrimary(settings) {
      cluster.settings = { args: process.argv.slice(2), exec: process.argv[1], silent: false, ...cluster.settings, ...settings };
      nextTick(() => cluster.emit('setup', cluster.settings));
    },
    setupMaster: (settings) => cluster.setupPrimary(settings),
    fork(env) {
      if (!cluster.settings.exec) cluster.setupPrimary();
      const [id, { exec, args, ...options }] = [++lastId, cluster.settings];
      const child = require('child_process').fork(exec, args, { ...options, env: { ...process.env, ...env, NODE_UNIQUE_ID: id } });
      const worker = (cluster.workers[id] = new Worker(id, child));
      hear(child, {
        online: () => announce(Object.assign(worker, { state: 'online' }), 'online'),
        listen: (message) => listen(worker, message),
        close: ({ key }) => leave(worker, key),
        leaving: () => (worker.exitedAfterDisconnect = true),
      });
      for (const [event, state] of [['disconnect', 'disconnected'], ['exit', 'dead']]) {
        child.once(event, (...details) => {
          leaveAll(worker);
          if (worker.isDead() && !worker.isConnected()) delete cluster.workers[id];
          announce(Object.assign(worker, { state, exitedAfterDisconnect: Boolean(worker.exitedAfterDisconnect) }), event, ...details);
        });
      }
      child.on('error', (error) => worker.emit('error', error));
      nextTick(() => cluster.emit('fork', worker));
      return worker;
    },
    disconnect(callback) {
      const connected = Object.values(cluster.workers).filter((worker) => worker.isConnected());
      Promise.all(connected.map((worker) => EventEmitter.once(worker.disconnect(), 'disconnect'))).then(() => callback?.());
    },
  });
}

function startWorker() {
  const worker = Object.assign(new Worker(Number(ownId), process), { state: 'online' });
  const servers = new Map();
  Object.assign(Worker.prototype, {
    async disconnect() {
      worker.exitedAfterDisconnect = true;
      tell(process, 'leaving');
      await Promise.all(Array.from(servers.values(), ({ server }) => new Promise((resolve) => server.close(resolve))));
      if (process.connected) process.disconnect();
    },
    kill() {
      worker.disconnect().then(() => process.exit(0));
    },
  });
  hear(process, {
    disconnect: () => worker.disconnect(),
    connection: ({ key }, fd) => (servers.get(key)?.accept ?? descriptors.close)(fd),
    bound({ key, error, address }) {
      const { done } = servers.get(key);
      const close = () => servers.delete(key) && tell(process, 'close', { key });
      if (error) servers.delete(key);
      done(error && Object.assign(new Error(error.message), error), error ? undefined : { address, close, setReferenced() {} });
    },
  });
  process.once('disconnect', () => {
    worker.emit('disconnect');
    if (!worker.exitedAfterDisconnect) process.exit(0);
  });
  cluster.worker = worker;
  /** The nth server of each worker that asks for one address shares one listener. */
  cluster._listen = (where, server, accept, done) => {
    let nth = 0;
    const keyOf = () => `${where.path}:${where.host}:${where.port}:${nth}`;
    while (servers.has(keyOf())) nth++;
    servers.set(keyOf(), { server, accept, done });
    tell(process, 'listen', { where, key: keyOf() });
  };
  tell(process, 'online');
}

Object.assign(cluster, { Worker, isWorker: Boolean(ownId), isPrimary: !ownId, isMaster: !ownId, SCHED_NONE: 1, SCHED_RR: 2, schedulingPolicy: 2 });
if (ownId) startWorker();
else startPrimary();
