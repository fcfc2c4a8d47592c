// What the network modules publish, and what `captureRejections` makes of a handler that fails.
const channels = require('node:diagnostics_channel');
const events = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');

const seen = [];
const NAMES = `net.client.socket net.server.socket udp.socket tracing:net.server.listen:asyncEnd http.client.request.created http.client.request.start
  http.client.response.finish http.server.request.start http.server.response.created http.server.response.finish`;
for (const name of NAMES.split(/\s+/)) channels.subscribe(name, (message) => seen.push(`${name}: ${Object.keys(message)}`));

events.captureRejections = true;
require('node:dgram').createSocket('udp4').close();
const server = http.createServer(async (_, response) => {
  response.setHeader('x-secret', 'half done');
  throw new Error('failed');
});
server.listen(0, '127.0.0.1', () => http.get({ host: '127.0.0.1', port: server.address().port }, async (response) => {
  console.log(response.statusCode, response.headers['x-secret'], await text(response));
  console.log(seen.sort().join('\n'));
  server.close();
}));
