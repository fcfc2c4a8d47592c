// The codecs work on blocks, so every kind of character is tried at every place in one, and with every room to write in.
const { below, mix, pick, report } = require('./fixtures/seeded.js');

const ASCII = ['a', 'Z', '\0', '\x7f', 'a run of ASCII that is longer than any block'];
const ALPHABETS = [
  [...ASCII, '\x80', 'é', '\xff'],
  [...ASCII, 'é', '\u0100', 'ж', '\u07ff'],
  ['\u0800', '한', '\ud7ff', '\ue000', '\uffff'],
  ['😀', '\u{10000}', '\u{10ffff}'],
  [...ASCII, 'é', 'ж', '한', '😀', '\ud800', '\udbff', '\udc00', '\udfff'],
];
const text = () => mix(pick(ALPHABETS), pick([3, 12, 40, 120]));
const bytes = () => Buffer.from(Array.from({ length: below(pick([10, 100, 600])) }, () => below(256)));

report('encode', 1500, () => {
  const given = text();
  const encoding = pick(['utf8', 'utf8', 'utf8', 'latin1', 'utf16le']);
  return [Buffer.from(given, encoding).toString('hex'), Buffer.byteLength(given.toWellFormed(), encoding)];
});

report('decode', 1500, () => {
  const buffer = Buffer.from(text());
  if (below(4) === 0) buffer[below(buffer.length + 1)] = below(256);
  const part = buffer.subarray(below(2), buffer.length - below(2));
  return [part.toString(pick(['utf8', 'utf8', 'utf8', 'ascii', 'utf16le'])), new TextDecoder().decode(part)];
});

report('write', 1500, () => {
  const given = text();
  const target = Buffer.alloc(2 + below(given.length * 3 + 4), '-');
  const written = target.write(given, 1, below(target.length), pick(['utf8', 'utf8', 'latin1', 'utf16le']));
  return [written, target.toString('hex')];
});

// Node at times leaves out a last character that would fit, so the counts are not compared.
report('encodeInto', 1000, () => {
  const given = text().toWellFormed();
  const target = Buffer.alloc(below(given.length * 3 + 4), '-');
  const { read, written } = new TextEncoder().encodeInto(given, target);
  return [target.toString() === given.slice(0, read) + '-'.repeat(target.length - written), read === given.length || target.length - written < 4];
});

report('digits', 1000, () => {
  const encoding = pick(['hex', 'base64', 'base64url']);
  const digits = bytes().toString(encoding);
  const at = below(digits.length + 1);
  const spoilt = digits.slice(0, at) + pick(['', '', '\r\n', ' ', '*', '-', '/', 'A', '\xc1']) + digits.slice(at);
  return [digits, Buffer.from(spoilt, encoding === 'hex' ? 'hex' : pick(['base64', 'base64url'])).toString('hex')];
});

report('typed', 500, () => {
  const array = new Uint8Array(bytes());
  const alphabet = pick(['base64', 'base64url']);
  const digits = array.toBase64({ alphabet, omitPadding: below(2) === 0 });
  return [digits, [...Uint8Array.fromBase64(digits, { alphabet })], [...Uint8Array.fromHex(array.toHex())], atob(btoa(digits))];
});

report('methods', 1000, () => {
  const buffer = Buffer.from(mix(['a', 'b', 'ab', 'é'], 24));
  const place = () => below(buffer.length + 1);
  const needle = pick([97, 98 + 256, 'ab', 'é', '', Buffer.from('ba')]);
  const found = [buffer.indexOf(needle, place() - 3), buffer.lastIndexOf(needle, place() - 3)];
  const copied = buffer.copy(buffer, place(), place(), place() + 2);
  buffer.fill(pick(['xyz', 7, Buffer.from('é')]), place(), place());
  const joined = Buffer.concat([buffer, buffer.subarray(-place(), place() + 2)], 8 * below(6));
  return [found, copied, joined[pick(['swap16', 'swap32', 'swap64'])]().toString('hex')];
});

console.log(new TextDecoder().decode(Buffer.from('\ufeffa')).length, new TextDecoder('utf-8', { ignoreBOM: true }).decode(Buffer.from('\ufeffa')).length);
for (const bad of [() => btoa('ж'), () => atob('a'), () => atob('ж'), () => new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(0xc3))]) {
  try {
    bad();
  } catch (error) {
    console.log(error.name);
  }
}
console.log(Buffer.concat(new Proxy([Buffer.of(1)], {})), Buffer.prototype.slice.call(Uint8Array.of(1, 2), 1));
