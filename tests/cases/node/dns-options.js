// The options of `lookup` and of a Resolver, the rarer records, and replies that answer another question.
const [dgram, dns] = [require('dgram'), require('dns')];

const text = (string) => [string.length, ...Buffer.from(string, 'latin1')];
const RECORDS = {
  1: [127, 0, 0, 9],
  15: [0, 5, ...text('mail'), 0],
  16: [...text('a=b'), ...text('caf\xe9'), ...text('')],
  33: [0, 1, 0, 2, 0, 3, ...text('host'), 0],
  35: [0, 1, 0, 2, ...text('s'), ...text('SIP'), ...text(''), ...text('next'), 0],
  52: [3, 1, 1, 7, 8],
  257: [0, ...text('issue'), ...Buffer.from('ca.test')],
};
const record = (type, data = RECORDS[type]) => [0xc0, 12, type >> 8, type & 255, 0, 1, 0, 0, 0, 9, 0, data.length, ...data];
const askers = [];
const server = dgram.createSocket('udp4', (query, from) => {
  const end = query.indexOf(0, 12) + 5;
  const type = query.readUInt16BE(end - 4);
  const send = (question, records) => {
    const head = [query[0], query[1], 0x81, 0x80, 0, question.length > 0 ? 1 : 0, 0, records.length, 0, 0, 0, 0];
    server.send(Buffer.from([...head, ...question, ...records.flat()]), from.port, from.address);
  };
  askers.push(from.address);
  if (query.includes('silent')) return;
  if (query.includes('spoofed')) send([...text('other'), 0, 0, 1, 0, 1], [record(1, [127, 6, 6, 6])]);
  send(query.subarray(12, end), type === 255 ? [1, 15, 16].map((each) => record(each)) : [record(type)]);
});
const codeOf = async (action) => {
  try {
    return await action();
  } catch (error) {
    return error.code;
  }
};

server.bind(0, '127.0.0.1', async () => {
  for (const options of [{ family: 5 }, { hints: 1 << 12 }, { all: 1 }, { order: 'x' }, { verbatim: 1 }, 'x', { family: 4, hints: dns.V4MAPPED }]) {
    console.log(JSON.stringify(options), await codeOf(() => dns.promises.lookup('localhost', options)));
  }
  console.log(await codeOf(() => dns.promises.lookup('localhost\0.test')), await codeOf(() => dns.setDefaultResultOrder('x')));
  console.log(await codeOf(() => dns.promises.lookupService('x', 1)), typeof (await dns.promises.lookupService('127.0.0.1', 0)).hostname);
  for (const options of [{ timeout: -2 }, { tries: 0 }, { maxTimeout: 'x' }]) console.log(await codeOf(() => new dns.Resolver(options)));

  const resolver = new dns.promises.Resolver({ timeout: 300, tries: 2, maxTimeout: 300 });
  resolver.setServers([`127.0.0.1:${server.address().port}`]);
  for (const type of ['MX', 'TXT', 'SRV', 'NAPTR', 'TLSA', 'CAA', 'ANY']) console.log(type, await resolver.resolve('a.test', type));
  for (const name of ['spoofed.test', 'a..test', 'a b.test', `${'a'.repeat(64)}.test`, 'caf\xe9.test']) console.log(await codeOf(() => resolver.resolve4(name)));
  const local = new dns.promises.Resolver({ timeout: 300, tries: 2 });
  local.setServers(resolver.getServers());
  local.setLocalAddress('127.0.0.2');
  askers.length = 0;
  console.log(await codeOf(() => local.resolve4('silent.test')), askers);
  server.close();
});
