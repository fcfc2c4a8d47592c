// What a failed assertion says, and what `partialDeepStrictEqual` takes.
const assert = require('assert');
const util = require('util');

function show(body) {
  try {
    body();
    console.log('passes');
  } catch (error) {
    console.log(error.message);
  }
}

const count = (length) => Array.from({ length }, (_, index) => index);
show(() => assert.ok(count(3).includes(')')));
show(() => assert.strictEqual(1, 2));
show(() => assert.strictEqual('a long string', 'a long strong'));
show(() => assert.strictEqual({}, {}));
show(() => assert.deepStrictEqual({ a: 1, b: [1, 2], c: 3 }, { a: 2, b: [1, 2, 3], c: 3 }, 'my own words'));
show(() => assert.deepStrictEqual(count(20), count(20).with(15, -1)));
show(() => assert.deepStrictEqual(new Error('a'), new Error('b')));
show(() => assert.notDeepStrictEqual({ a: 1 }, { a: 1 }));
show(() => assert.throws(() => assert.fail('one'), { name: /Assertion/, message: 'two' }));
show(() => assert.ifError(new TypeError()));
show(() => new assert.Assert({ skipPrototype: true }).deepEqual(new (class A {})(), {}));

const cycle = { list: [] };
cycle.list.push(cycle);
const pairs = [
  [{ a: 1, b: { c: 2, d: 3 } }, { b: { d: 3 } }], [{ a: 1 }, { b: undefined }], [[1, 2, 3, 4], [2, 4]], [[1, 2, 3], [3, 1]], [[{ a: 1, b: 2 }], [{ b: 2 }]],
  [new Set([{ a: 1, b: 2 }, 3]), new Set([{ a: 1 }])], [new Set([1]), new Set([2])], [new Map([[1, { a: 1, b: 2 }], [2, 3]]), new Map([[1, { b: 2 }]])],
  [new Map([[1, 2]]), new Map([[1, 3]])], [Buffer.from('abc'), Buffer.from('ac')], [new Date(1), new Date(2)], [new Error('text'), new Error()],
  [new Error('text'), new TypeError('text')], [[], {}], [0, -0], [cycle, structuredClone(cycle)], [new (class A { a = 1; })(), { a: 1 }], [/a/, /a/g],
];
console.log(pairs.map(([whole, part]) => {
  try {
    return assert.partialDeepStrictEqual(whole, part) ?? 'y';
  } catch {
    return 'n';
  }
}).join(''));

console.log(util.diff('kitten', 'sitting').join(' '), util.diff(['a', 'b'], []).join(' '), util.diff('', 'a'));
const type = new util.MIMEType(' Text/HTML ; Charset="utf\\-8"x; empty=; a=b c;charset=second');
console.log(`${type}`, type.essence, [...type.params], util.parseEnv('B=2\nA="1" # note'));
