// The entries of the types `http` and `net`. They are made from the diagnostics channels, so they cost nothing unobserved.
'use strict';

const { now } = binding('process');
const { channel } = require('internal/diagnostics/channel');
const { OWN, PerformanceNodeEntry } = require('internal/perf/entries');
const { announce } = require('internal/perf/timeline');

const starts = new WeakMap();

const noteStart = ({ request }) => starts.set(request, now());
const finish = (name, type, start, detail) => announce(new PerformanceNodeEntry(OWN, name, type, start, now() - start, detail));

/** Of an exchange's two messages, the one that is sent has `getHeaders`. */
function finishExchange(name, url, { request, response }) {
  if (!starts.has(request)) return;
  const headersOf = (message) => message.getHeaders?.() ?? message.headers;
  finish(name, 'http', starts.get(request), {
    req: { method: request.method, url, headers: headersOf(request) },
    res: { statusCode: response.statusCode, statusMessage: response.statusMessage, headers: headersOf(response) },
  });
}

/** By type of entry, the subscriber of each channel. */
const SUBSCRIBERS = {
  http: {
    'http.server.request.start': noteStart,
    'http.server.response.finish': (exchange) => finishExchange('HttpRequest', exchange.request.url, exchange),
    'http.client.request.start': noteStart,
    'http.client.response.finish'(exchange) {
      const { protocol, host, path } = exchange.request;
      finishExchange('HttpClient', `${protocol}//${exchange.request.getHeader('host') ?? host}${path}`, exchange);
    },
  },
  net: {
    'net.client.socket'({ socket }) {
      const start = now();
      socket.once('connect', () => socket.remotePort && finish('connect', 'net', start, { host: socket.remoteAddress, port: socket.remotePort }));
    },
  },
};

exports.setMaking = (type, isOn) => {
  for (const [name, subscriber] of Object.entries(SUBSCRIBERS[type])) channel(name)[isOn ? 'subscribe' : 'unsubscribe'](subscriber);
};
