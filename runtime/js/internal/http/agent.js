// `Agent`: a client's connections, kept for reuse and shared out among its requests.
'use strict';

const { family } = binding('net');
const EventEmitter = require('events');
const { checkType, inherit, invalidValue, outOfRange } = require('internal/errors');
const { refuseProxy } = require('internal/http/options');
const { connect } = require('internal/net/socket');

function Agent(options) {
  if (!(this instanceof Agent)) return new Agent(options);
  EventEmitter.call(this);
  this.options = { ...options, noDelay: options?.noDelay ?? true, path: null };
  const { keepAlive = false, scheduling = 'lifo', maxTotalSockets = Infinity, agentKeepAliveTimeoutBuffer: buffer } = this.options;
  if (scheduling !== 'lifo' && scheduling !== 'fifo') throw invalidValue('scheduling', scheduling, "must be one of: 'fifo', 'lifo'");
  if (!(checkType(maxTotalSockets, 'maxTotalSockets', 'number') >= 1)) throw outOfRange('maxTotalSockets', '>= 1', maxTotalSockets);
  refuseProxy(this.options.proxyEnv);
  Object.assign(this, { keepAlive, scheduling, maxTotalSockets, totalSocketCount: 0 });
  const defaults = { keepAliveMsecs: 1000, maxSockets: Agent.defaultMaxSockets, maxFreeSockets: 256, defaultPort: 80, protocol: 'http:' };
  for (const name of Object.keys(defaults)) this[name] = this.options[name] || defaults[name];
  this.agentKeepAliveTimeoutBuffer = Number.isFinite(buffer) && buffer >= 0 ? buffer : 1000;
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

/** The name that TLS asks for and checks: that of the Host header. An address is no name. */
function serverName(request, options) {
  const header = request._firstHost ?? request.getHeader('host');
  const name = header ? checkType(header, 'options.headers.host', 'string').replace(/^\[(.*)\].*|:.*/, '$1') : options.host;
  return family(name) ? '' : name;
}

function watch(agent, socket, options, name) {
  const forget = () => {
    agent.totalSocketCount--;
    remove(agent.sockets, name, socket);
    remove(agent.freeSockets, name, socket);
    serveWaiting(agent, name);
  };
  // Bytes on a free socket answer nothing, and must not be taken for the next response.
  const ifFree = () => agent.freeSockets[name]?.includes(socket) && socket.destroy();
  const listeners = { free: () => agent.emit('free', socket, options), close: forget, timeout: ifFree, error: ifFree, data: ifFree };
  // A stream's own `on` would start the flow before the request listens.
  for (const event of Object.keys(listeners)) EventEmitter.prototype.on.call(socket, event, listeners[event]);
  socket.once('agentRemove', () => {
    for (const event of Object.keys(listeners)) socket.off(event, listeners[event]);
    forget();
  });
}

/** It throws what `createSocket` throws. */
function open(agent, request, name) {
  const options = request._agentOptions;
  const placeholder = {};
  (agent.sockets[name] ??= []).push(placeholder);
  agent.totalSocketCount++;
  const giveUp = () => {
    remove(agent.sockets, name, placeholder);
    agent.totalSocketCount--;
  };
  const done = (error, socket) => {
    if (error) {
      giveUp();
      request.onSocket(undefined, error);
      return serveWaiting(agent, name);
    }
    remove(agent.sockets, name, placeholder);
    (agent.sockets[name] ??= []).push(socket);
    watch(agent, socket, options, name);
    return request.onSocket(socket);
  };
  try {
    agent.createSocket(request, options, done);
  } catch (error) {
    giveUp();
    throw error;
  }
}

const nextRequest = (agent, name) => agent.requests[name] && remove(agent.requests, name, agent.requests[name][0]);
const isFull = (agent) => agent.totalSocketCount >= agent.maxTotalSockets;
const hasRoom = (agent, name) => (agent.sockets[name]?.length ?? 0) < agent.maxSockets;

/** A socket of `name` has gone. Under a limit on the total, that may make room for a request to any place. */
function serveWaiting(agent, name) {
  for (const each of agent.maxTotalSockets < Infinity ? Object.keys(agent.requests) : [name]) {
    while (agent.requests[each] && hasRoom(agent, each) && !isFull(agent)) {
      const request = nextRequest(agent, each);
      try {
        open(agent, request, each);
      } catch (error) {
        request.onSocket(undefined, error);
      }
    }
  }
}

function free(agent, socket, name) {
  if (!socket.writable) return socket.destroy();
  const request = nextRequest(agent, name);
  if (request) {
    request.reusedSocket = true;
    return request.onSocket(socket);
  }
  const isInTheWay = isFull(agent) && Object.keys(agent.requests).length > 0;
  const isSpare = !agent.keepAlive || isInTheWay || agent.freeSockets[name]?.length >= agent.maxFreeSockets;
  if (isSpare || !agent.keepSocketAlive(socket)) return socket.destroy();
  return (agent.freeSockets[name] ??= []).push(remove(agent.sockets, name, socket));
}

inherit(Agent, EventEmitter, {
  createConnection: (...args) => connect(...args),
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
  getName({ host, port, localAddress, family: version, socketPath } = {}) {
    return `${host || 'localhost'}:${port || ''}:${localAddress || ''}${version === 4 || version === 6 ? `:${version}` : ''}${socketPath ? `:${socketPath}` : ''}`;
  },
  addRequest(request, given, port, localAddress) {
    const options = { ...(typeof given === 'string' ? { host: given, port, localAddress } : given), ...this.options, signal: undefined, encoding: null };
    options.path = options.socketPath;
    if (!options.servername && options.servername !== '') options.servername = serverName(request, options);
    if (this.keepAlive) options.keepAliveInitialDelay ??= this.keepAliveMsecs;
    request._agentOptions = options;
    const name = this.getName(options);
    const socket = this.freeSockets[name]?.filter((each) => each.writable).at(this.scheduling === 'fifo' ? 0 : -1);
    if (socket) {
      (this.sockets[name] ??= []).push(remove(this.freeSockets, name, socket));
      this.reuseSocket(socket, request);
      request.onSocket(socket);
    } else if (hasRoom(this, name) && !isFull(this)) {
      open(this, request, name);
    } else {
      (this.requests[name] ??= []).push(request);
      if (hasRoom(this, name)) Object.values(this.freeSockets).flat().find((each) => !each.destroyed)?.destroy();
    }
  },
  keepSocketAlive(socket) {
    // The server says when it will close the connection, and a request must not be under way just then.
    const seconds = /^timeout=(\d+)/.exec(socket._keepAliveHint)?.[1];
    const timeout = Math.min(this.options.timeout || Infinity, (seconds ?? Infinity) * 1000 - this.agentKeepAliveTimeoutBuffer);
    if (timeout <= 0) return false;
    // Setting it again would cost two calls of the system for each request.
    if (socket._keepAliveDelay !== this.keepAliveMsecs) socket.setKeepAlive?.(true, this.keepAliveMsecs);
    socket._keepAliveDelay = this.keepAliveMsecs;
    socket.unref?.();
    socket.setTimeout?.(timeout < Infinity ? timeout : 0);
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
