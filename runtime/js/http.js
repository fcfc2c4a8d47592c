// HTTP/1.1.
'use strict';

const { checkInteger, defineLazy, defineMissing } = require('internal/errors');
const { Agent } = require('internal/http/agent');
const { ClientRequest } = require('internal/http/client');
const { IncomingMessage } = require('internal/http/incoming');
const { MAX_HEADER_SIZE, METHODS, STATUS_CODES, validateHeaderName, validateHeaderValue } = require('internal/http/names');
const { OutgoingMessage } = require('internal/http/outgoing');
const { ServerResponse } = require('internal/http/response');
const { Server } = require('internal/http/server');

Object.assign(exports, {
  Agent, ClientRequest, IncomingMessage, METHODS, OutgoingMessage, STATUS_CODES, Server, ServerResponse,
  maxHeaderSize: MAX_HEADER_SIZE,
  globalAgent: new Agent({ keepAlive: true, timeout: 5000 }),
  validateHeaderName: (name, label) => void validateHeaderName(name, label),
  validateHeaderValue: (name, value) => validateHeaderValue(name, value),
  createServer: (options, onRequest) => new Server(options, onRequest),
  request: (...args) => new ClientRequest(...args),
  get: (...args) => new ClientRequest(...args).end(),
  // No parser is ever kept idle.
  setMaxIdleHTTPParsers: (most) => void checkInteger(most, 'max', 1),
});
defineLazy(exports, {
  CloseEvent: () => require('internal/web/socket/events').CloseEvent,
  MessageEvent: () => require('internal/port').MessageEvent,
  WebSocket: () => require('internal/web/socket/client').WebSocket,
});
defineMissing(exports, 'http', 'setGlobalProxyFromEnv');
