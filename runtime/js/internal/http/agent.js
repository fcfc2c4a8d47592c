// `Agent`: a client's connections, kept for reuse and shared out among its requests.
'use strict';

const EventEmitter = require('events');
const { inherit } = require('internal/errors');
const { connect } = require('internal/net/socket');

function Agent(options) {
  if (!(this instanceof Agent)) return new Agent(options);
  EventEmitter.call(this);
  const { keepAlive = false, keepAliveMsecs = 1000, maxSockets, maxFreeSockets = 256, scheduling = 'lifo' } = options ?? {};
  Object.assign(this, { keepAlive, keepAliveMsecs, maxSockets: maxSockets || Infinity, maxFreeSockets, scheduling });
  Object.assign(this, { defaultPort: 80, protocol: 'http:', options: { noDelay: true, ...options, path: null } });
  for (const table of ['requests', 'sockets', 'freeSockets']) this[table] = { __proto__: null };
  this.on('free', (socket, given) => free(this, socket, this.getName(given)));
}
Agent.defaultMaxSockets = Infinity;

function remove(table, name, item) {
  const index = table[name]?.indexOf(item) ?? -1;
  if (index >= 0) table[name].splice(index, 1);
  if (table[name]?.length === 0) delete table[name];
  return item;
}

function open(agent, request, options, name) {
  const placeholder = {};
  (agent.sockets[name] ??= []).push(placeholder);
  agent.createSocket(request, options, (error, socket) => {
    remove(agent.sockets, name, placeholder);
    if (error) {
      request.onSocket(undefined, error);
      return serveNext(agent, name);
    }
    (agent.sockets[name] ??= []).push(socket);
    const forget = () => {
      remove(agent.sockets, name, socket);
      remove(agent.freeSockets, name, socket);
      serveNext(agent, name);
    };
    const ifFree = () => agent.freeSockets[name]?.includes(socket) && socket.destroy();
    const listeners = { free: () => agent.emit('free', socket, options), close: forget, timeout: ifFree, error: ifFree };
    for (const event of Object.keys(listeners)) socket.on(event, listeners[event]);
    socket.once('agentRemove', () => {
      for (const event of Object.keys(listeners)) socket.off(event, listeners[event]);
      forget();
    });
    return request.onSocket(socket);
  });
}

const nextRequest = (agent, name) => agent.requests[name] && remove(agent.requests, name, agent.requests[name][0]);

function serveNext(agent, name) {
  const request = (agent.sockets[name]?.length ?? 0) < agent.maxSockets && nextRequest(agent, name);
  if (request) open(agent, request, request._agentOptions, name);
}

function free(agent, socket, name) {
  if (!socket.writable) return socket.destroy();
  const request = nextRequest(agent, name);
  if (request) {
    request.reusedSocket = true;
    return request.onSocket(socket);
  }
  if (!agent.keepAlive || agent.freeSockets[name]?.length >= agent.maxFreeSockets || !agent.keepSocketAlive(socket)) return socket.destroy();
  return (agent.freeSockets[name] ??= []).push(remove(agent.sockets, name, socket));
}

inherit(Agent, EventEmitter, {
  createConnection: (options, callback) => connect(options, callback),
  createSocket(request, options, callback) {
    let isDone = false;
    const done = (...result) => {
      if (isDone) return;
      isDone = true;
      callback(...result);
    };
    const socket = this.createConnection(options, done);
    if (socket) done(null, socket);
  },
  getName: ({ host, port, localAddress, socketPath } = {}) => `${host ?? 'localhost'}:${port ?? ''}:${localAddress ?? ''}${socketPath ? `:${socketPath}` : ''}`,
  addRequest(request, given) {
    const options = { ...given, ...this.options, path: given.socketPath, signal: undefined };
    const name = this.getName(options);
    const socket = this.freeSockets[name]?.filter((each) => each.writable).at(this.scheduling === 'fifo' ? 0 : -1);
    if (socket) {
      (this.sockets[name] ??= []).push(remove(this.freeSockets, name, socket));
      this.reuseSocket(socket, request);
      request.onSocket(socket);
    } else {
      request._agentOptions = options;
      (this.requests[name] ??= []).push(request);
      serveNext(this, name);
    }
  },
  keepSocketAlive(socket) {
    socket.setKeepAlive?.(true, this.keepAliveMsecs).unref().setTimeout(this.options.timeout ?? 0);
    return true;
  },
  reuseSocket(socket, request) {
    request.reusedSocket = true;
    socket.ref?.();
  },
  destroy() {
    for (const socket of [this.sockets, this.freeSockets].flatMap(Object.values).flat()) socket.destroy?.();
  },
});

exports.Agent = Agent;
