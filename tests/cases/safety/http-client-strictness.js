// How a client frames a response, and after which responses it keeps the connection.
const [http, net] = [require('http'), require('net')];

function exchange(reply, { ends, later, ...options } = {}) {
  return new Promise((resolve) => {
    const seen = [];
    const server = net.createServer((socket) => socket.on('error', () => {}).once('data', () => {
      socket[ends ? 'end' : 'write'](reply, 'latin1');
      if (later) setTimeout(() => socket.write(later), 100);
    }));
    server.listen(0, '127.0.0.1', () => {
      const agent = new http.Agent({ keepAlive: true });
      const request = http.get({ host: '127.0.0.1', port: server.address().port, agent, ...options }, (response) => {
        let body = '';
        response.on('data', (data) => (body += data)).on('error', () => seen.push('cut short'));
        response.on('end', () => seen.push(`${response.statusCode} ${escape(response.statusMessage)} ${escape(body)}`));
      });
      request.on('error', (error) => seen.push(error.code)).on('upgrade', (_, __, rest) => seen.push(`upgrade ${rest}`));
      request.on('close', () => setTimeout(() => resolve(`[${seen}], kept ${Object.keys(agent.freeSockets).length}`), 600));
    });
  });
}

const response = (lines, body, status = '200 OK') => `HTTP/1.1 ${status}\r\n${lines}\r\n\r\n${body}`;
const ONE = 'Content-Length: 1';
const PLAIN = response(ONE, 'A');
const CHUNKS = '1\r\nA\r\n0\r\n\r\n';
const cases = {
  'plain': [PLAIN],
  'a reason in Latin-1': [response(ONE, 'A', '200 caf\xe9')],
  'two lengths': [response(`${ONE}\r\n${ONE}`, 'A')],
  'a length and a coding': [response(`${ONE}\r\nTransfer-Encoding: chunked`, CHUNKS)],
  'a folded header': [response(`${ONE}\r\nA: b\r\n c`, 'A')],
  'a bare line feed': [response(`A: b\n${ONE}`, 'A')],
  'a bad chunk': [response('Transfer-Encoding: chunked', '1\r\nA\r\nzz\r\n')],
  'a short body': [response('Content-Length: 2', 'A'), { ends: true }],
  'a second response': [PLAIN + PLAIN],
  'a second response, later': [PLAIN, { later: PLAIN }],
  'junk after a response': [`${PLAIN}junk`],
  'a body for HEAD': [PLAIN, { method: 'HEAD' }],
  'a short Keep-Alive': [response(`${ONE}\r\nKeep-Alive: timeout=1`, 'A')],
  'maxHeaderSize': [response(`${ONE}\r\nA: ${'a'.repeat(200)}`, 'A'), { maxHeaderSize: 100 }],
  'an upgrade': [response('Connection: upgrade\r\nUpgrade: x', 'rest', '101 OK')],
};
for (const coding of ['gzip, chunked', 'gzip chunked', 'chunked,', '\xa0chunked', 'chunked\t', '']) {
  cases[`the coding ${escape(coding)}`] = [response(`Transfer-Encoding: ${coding}`, CHUNKS), { ends: true }];
}
Promise.all(Object.entries(cases).map(async ([name, row]) => `${name}: ${await exchange(...row)}`)).then((lines) => {
  console.log(lines.join('\n'));
  process.exit();
});
