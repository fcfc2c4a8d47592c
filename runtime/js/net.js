// TCP and Unix sockets.
'use strict';

const { family } = binding('net');
const { defineMissing } = require('internal/errors');
const { Server } = require('internal/net/server');
const { Socket, connect } = require('internal/net/socket');

module.exports = {
  Server, Socket, Stream: Socket, connect, createConnection: connect,
  createServer: (options, onConnection) => new Server(options, onConnection),
  isIP: (text) => family(text),
  isIPv4: (text) => family(text) === 4,
  isIPv6: (text) => family(text) === 6,
  getDefaultAutoSelectFamily: () => true,
};
defineMissing(module.exports, 'net', 'BlockList SocketAddress setDefaultAutoSelectFamily setDefaultAutoSelectFamilyAttemptTimeout');
