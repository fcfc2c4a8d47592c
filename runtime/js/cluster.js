// Processes that share a port. The primary opens it. Then it hands the connections to its workers in turn, or, for UDP
// and under `SCHED_NONE`, gives each worker the descriptor itself.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const EventEmitter = require('events');
const process = require('process');
const { notImplemented } = require('internal/errors');

const SCHED_NONE = 1;
const SCHED_RR = 2;

const cluster = (module.exports = new EventEmitter());
const ownId = process.connected ? process.env.NODE_UNIQUE_ID : undefined;
delete process.env.NODE_UNIQUE_ID;

const tell = (target, act, details, ...rest) => target.connected && target.send({ cmd: 'NODE_CLUSTER', act, ...details }, ...rest);
const hear = (target, acts) => target.on('internalMessage', (message, fd) => message.cmd === 'NODE_CLUSTER' && acts[message.act]?.(message, fd));

class Worker extends EventEmitter {
  exitedAfterDisconnect = undefined;

  constructor(options) {
    super();
    this.id = options?.id ?? 0;
    this.state = options?.state ?? 'none';
    this.process = options?.process;
    this.process?.on('error', (error) => this.emit('error', error));
    this.process?.on('message', (...args) => {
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
  /** By address: its descriptor, how to close that, and the workers that it serves in turn. */
  const ports = new Map();
  let lastId = 0;
  /** It is fixed by the first `setupPrimary` or `fork`. */
  let policy;
  const announce = (worker, event, ...args) => {
    worker.emit(event, ...args);
    cluster.emit(event, worker, ...args);
  };
  const leave = (worker, key) => {
    const port = ports.get(key);
    if (!port?.workers.delete(worker) || port.workers.size > 0) return;
    port.close();
    ports.delete(key);
  };
  const leaveAll = (worker) => [...ports.keys()].forEach((key) => leave(worker, key));
  const handOver = (workers, key, fd) => {
    const [worker] = workers;
    workers.delete(worker);
    workers.add(worker);
    if (worker.isConnected()) tell(worker.process, 'connection', { key }, fd, () => descriptors.close(fd));
    else descriptors.close(fd);
  };

  function open(given, key) {
    // A socket's path may have only about a hundred bytes.
    const relative = given.path?.[0] === '/' ? require('path').relative('.', given.path) : undefined;
    const where = relative?.length < given.path?.length ? { ...given, path: relative } : given;
    const { Listener, openDatagram, openListening, removeSocketFile } = require('internal/net/listener');
    const fd = where.type ? openDatagram(where) : openListening(where);
    const port = { workers: new Set(), address: where.path ?? binding('net').localAddress(fd) };
    if (where.type || policy === SCHED_NONE) {
      port.shared = fd;
      port.close = () => {
        descriptors.close(fd);
        removeSocketFile(where.path);
      };
    } else {
      const listener = new Listener(fd, where.path, (connection) => handOver(port.workers, key, connection));
      port.close = () => listener.close();
    }
    ports.set(key, port);
    return port;
  }

  function listen(worker, { where, key }) {
    let port;
    try {
      port = ports.get(key) ?? open(where, key);
    } catch (error) {
      return tell(worker.process, 'bound', { key, error: { ...error, message: error.message } });
    }
    port.workers.add(worker);
    const { address } = port;
    tell(worker.process, 'bound', { key, address }, port.shared);
    worker.state = 'listening';
    const addressType = where.type ?? (where.path ? -1 : binding('net').family(where.host) || 4);
    return announce(worker, 'listening', { address: where.path ?? where.host ?? null, port: address?.port ?? -1, addressType, fd: where.fd });
  }

  Object.assign(Worker.prototype, {
    kill(signal) {
      this.process.kill(signal);
    },
    disconnect() {
      this.exitedAfterDisconnect = true;
      leaveAll(this);
      delete cluster.workers[this.id];
      tell(this.process, 'disconnect');
      return this;
    },
  });
  Object.assign(cluster, {
    workers: {},
    settings: {},
    setupPrimary(settings) {
      if (settings?.inspectPort !== undefined) throw notImplemented("The setting 'inspectPort' of cluster");
      const { argv, execArgv } = process;
      policy ??= cluster.schedulingPolicy;
      cluster.settings = { args: argv.slice(2), exec: argv[1], execArgv, silent: false, ...cluster.settings, ...settings };
      nextTick(() => cluster.emit('setup', cluster.settings));
    },
    setupMaster: (settings) => cluster.setupPrimary(settings),
    fork(env) {
      if (policy === undefined || !cluster.settings.exec) cluster.setupPrimary();
      const [id, { exec, args, ...options }] = [++lastId, cluster.settings];
      // Left to itself, `fork` drops the flags that name this process's files.
      if (options.execArgv === process.execArgv) options.execArgv = undefined;
      const child = require('child_process').fork(exec, args, { ...options, env: { ...process.env, ...env, NODE_UNIQUE_ID: id } });
      const worker = (cluster.workers[id] = new Worker({ id, process: child }));
      hear(child, {
        online: () => announce(Object.assign(worker, { state: 'online' }), 'online'),
        listen: (message) => listen(worker, message),
        returned: ({ key }, fd) => (ports.has(key) ? handOver(ports.get(key).workers, key, fd) : descriptors.close(fd)),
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
  const worker = new Worker({ id: Number(ownId), process, state: 'online' });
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
    connection({ key }, fd) {
      // One that was on its way as the server closed goes to another worker.
      if (servers.has(key)) servers.get(key).accept(fd);
      else if (process.connected) tell(process, 'returned', { key }, fd, () => descriptors.close(fd));
      else descriptors.close(fd);
    },
    bound({ key, error, address }, fd) {
      const { done, accept, where } = servers.get(key);
      const leave = () => servers.delete(key) && tell(process, 'close', { key });
      if (error) {
        servers.delete(key);
        return done(Object.assign(new Error(error.message), error));
      }
      if (where.type) return done(null, { fd, leave });
      const listener = fd === undefined ? undefined : new (require('internal/net/listener').Listener)(fd, undefined, accept);
      const setReferenced = (isReferenced) => (listener ? listener.setReferenced(isReferenced) : process.channel?.setHeld(accept, isReferenced));
      const close = () => {
        listener?.close();
        setReferenced(false);
        leave();
      };
      return done(null, { address: where.path ?? address, close, setReferenced });
    },
  });
  process.once('disconnect', () => {
    worker.emit('disconnect');
    if (!worker.exitedAfterDisconnect) process.exit(0);
  });
  cluster.worker = worker;
  /** The nth server of each worker that asks for one address shares one listener. A UDP socket has a `type`. */
  cluster._listen = (where, server, accept, done) => {
    let nth = 0;
    const keyOf = () => `${where.type}:${where.fd}:${where.path}:${where.host}:${where.port}:${nth}`;
    while (servers.has(keyOf())) nth++;
    servers.set(keyOf(), { server, accept, done, where });
    // The primary may be in another folder.
    const path = where.path && where.path[0] !== '\0' ? require('path').resolve(where.path) : where.path;
    tell(process, 'listen', { where: { ...where, path }, key: keyOf() });
  };
  tell(process, 'online');
}

Object.assign(cluster, { Worker, isWorker: Boolean(ownId), isPrimary: !ownId, isMaster: !ownId, SCHED_NONE, SCHED_RR });
cluster.schedulingPolicy = process.env.NODE_CLUSTER_SCHED_POLICY === 'none' ? SCHED_NONE : SCHED_RR;
if (ownId) startWorker();
else startPrimary();
