// Odd but legal arguments, and the codes of those that are refused.
const path = require('path');
const outcome = require('./fixtures/outcome');

outcome('an array that shrinks', () => {
  const list = [{ get first() { return (list.length = 1); } }, 2, 3];
  return structuredClone(list);
});
outcome('a key that goes', () => structuredClone({ get a() { return delete this.b && delete this.valueOf; }, b: 2, valueOf: 3, c: undefined }));
outcome('a string as a pair', () => new URLSearchParams(['ab']));
outcome('a boxed one', () => new URLSearchParams([Object('ab')]));
outcome('no value', () => new URLSearchParams().append('name'));
outcome('no receiver', () => URLSearchParams.prototype.get.call({}, 'name'));
outcome('an iterator', () => new URLSearchParams('a=1&b=2').keys());

for (const length of [4, 200]) outcome('swap16', () => Buffer.prototype.swap16.call(Uint16Array.from({ length }, (_, index) => index + 1)).slice(0, 4));
for (const args of [[Infinity], [0, Infinity], [0, 0, Infinity], [-Infinity], [0, 1.9, 3.9], ['1'], [-0.5]]) {
  const target = Buffer.alloc(4);
  outcome(`copy ${args}`, () => [Buffer.from('abcd').copy(target, ...args), target]);
}
outcome('fill of nothing', () => Buffer.alloc(0).fill('zz', 'hex'));
outcome('fill of no part', () => Buffer.alloc(2).fill('zz', 1, 1, 'hex'));
outcome('fill with nothing', () => Buffer.alloc(2).fill('zz', 'hex'));
outcome('a property', () => Object.assign(Buffer.from('a'), { extra: 1 }));
outcome('transcode', () => require('buffer').transcode(Buffer.from('é☕'), 'utf8', 'latin1'));

for (const args of [['file:////x'], ['file://host//x/../y?q#h'], ['FILE:\\\\\\\\x'], ['a', 'file:////x/y'], ['.//x', 'file:///'], ['file:////../../x'], ['/x', 'file:////y']]) {
  const { href, pathname, search } = new URL(...args);
  console.log(href, pathname, search);
}
console.log(Object.assign(new URL('file:////x'), { hash: 'h' }).href, Object.assign(new URL('file:///x'), { pathname: '//y' }).href);
outcome('a path as bytes', () => require('url').fileURLToPathBuffer('file:///a%ff'));
outcome('a bad port', () => require('url').parse('http://host:port/').host);

for (const file of ['/..', '..', 'a/..', '//..']) console.log(path.parse(file), path.extname(file));
console.log(path.win32.normalize('a/../C:/x'), path.win32.toNamespacedPath('//server/share/x'), path.win32.relative('//s/one', '//s/two'));
outcome('a lone surrogate', () => require('querystring').escape('\ud800'));
outcome('a high-water mark', () => new (require('stream').Readable)({ highWaterMark: '5' }));
outcome('no buffers', () => require('fs').writevSync(1, 'text'));
outcome('a priority', () => require('os').setPriority(20));
