// Which hosts a certificate's names stand for.
const { checkServerIdentity } = require('tls');

for (const [host, subjectaltname, CN] of [
  ['a.test', 'DNS:A.test.'], ['A.TEST.', 'DNS:a.test'], ['a.test', 'DNS:b.test', 'a.test'], ['a.test', undefined, 'a.test'],
  ['a.test', 'IP Address:127.0.0.1', 'a.test'], ['a.test', undefined, ['b.test', 'a.test']], ['a.test', 'URI:a.test'], ['', undefined, ''],
  ['x.a.test', 'DNS:*.a.test'], ['y.x.a.test', 'DNS:*.a.test'], ['a.test', 'DNS:*.a.test'], ['a.test', 'DNS:*.test'], ['a', 'DNS:*'],
  ['x.a.test', 'DNS:x.*.test'], ['xy.a.test', 'DNS:x*.a.test'], ['x.a.test', 'DNS:x*x.a.test'], ['xyz.a.test', 'DNS:*y*.a.test'],
  ['xn--caf-dma.a.test', 'DNS:xn--*.a.test'], ['a..test', 'DNS:a..test'], ['k.test', undefined, '\u212a.test'], ['a.test', undefined, 'a.test\0.b.test'],
  ['y\u3002x.a.test', 'DNS:*.a.test'], ['a.test', 'DNS:"b.test\\u002c DNS:a.test"'], ['a.test', 'URI:"x, DNS:a.test, y"'], ['a.test', 'email:x@b.test, DNS:a.test'],
  ['127.0.0.1', 'IP Address:127.0.0.1'], ['127.0.0.1', 'DNS:127.0.0.1'], ['127.0.0.1', undefined, '127.0.0.1'], ['127.0.0.1', 'DNS:*.0.0.1'],
  ['::1', 'IP Address:0:0:0:0:0:0:0:1'], ['::ffff:127.0.0.1', 'IP Address:127.0.0.1'],
]) {
  console.log(JSON.stringify([host, subjectaltname, CN, checkServerIdentity(host, { subjectaltname, subject: { CN } })?.reason ?? 'matches']));
}
