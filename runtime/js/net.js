// TCP and Unix sockets.
'use strict';

const { family } = binding('net');
const { checkType, defineLazy, defineMissing } = require('internal/errors');
const { checkAttemptTimeout, defaults } = require('internal/net/dial');
const { Server } = require('internal/net/server');
const { Socket, connect } = require('internal/net/socket');

module.exports = {
  Server, Socket, Stream: Socket, connect, createConnection: connect,
  createServer: (options, onConnection) => new Server(options, onConnection),
  isIP: (text) => family(text),
  isIPv4: (text) => family(text) === 4,
  isIPv6: (text) => family(text) === 6,
  getDefaultAutoSelectFamily: () => defaults.autoSelectFamily,
  setDefaultAutoSelectFamily(value) {
    defaults.autoSelectFamily = checkType(value, 'value', 'boolean');
  },
  getDefaultAutoSelectFamilyAttemptTimeout: () => defaults.attemptTimeout,
  setDefaultAutoSelectFamilyAttemptTimeout(value) {
    defaults.attemptTimeout = checkAttemptTimeout(value, 'value');
  },
};
defineLazy(module.exports, {
  BlockList: () => require('internal/net/addresses').BlockList,
  SocketAddress: () => require('internal/net/addresses').SocketAddress,
});
defineMissing(module.exports, 'net', 'BoundSocket');
