// Each of these assertions fails, or is refused.
const assert = require('assert');

const thrower = (value) => () => {
  throw value;
};

require('../options/fixtures/outcomes.js')({
  'a proxy of a map': () => assert.deepStrictEqual(new Proxy(new Map([[1, 2]]), {}), new Map()),
  'a cause that is undefined': () => assert.deepStrictEqual(new Error('a', { cause: undefined }), new Error('a')),
  'an array and its double': () => assert.deepEqual(Object.assign([], { length: 0 }), Object.create(null, { length: { value: 0 }, [Symbol.toStringTag]: { value: 'Array' } })),
  'cycles of different lengths'() {
    const short = {};
    const long = {};
    short.next = short;
    long.next = { next: long };
    assert.deepStrictEqual(short, long);
  },
  events: () => assert.deepStrictEqual(new Event('a'), new Event('b')),
  signals: () => assert.deepStrictEqual(AbortSignal.abort(), new AbortController().signal),
  decoders: () => assert.deepStrictEqual(new TextDecoder('latin1'), new TextDecoder()),
  'names of DOMExceptions': () => assert.deepEqual(new DOMException('a', 'AbortError'), new DOMException('a', 'SyntaxError')),
  'doesNotMatch of a Buffer': () => assert.doesNotMatch(Buffer.from('secret'), /secret/),
  'throws of a primitive': () => assert.throws(thrower('abc'), { length: 3 }),
  'throws with a number': () => assert.throws(thrower(new Error()), 5),
  'throws with false': () => assert.throws(thrower(new Error()), false),
  'throws with its message for a test': () => assert.throws(thrower(new Error('a')), 'a'),
  'throws with two messages': () => assert.throws(thrower(new Error('a')), 'b', 'c'),
  'rejects with an empty object': () => assert.rejects(Promise.reject(new Error()), {}),
  'rejects with a missing key': () => assert.rejects(Promise.reject(new Error()), { code: undefined }),
  'doesNotReject of a number': () => assert.doesNotReject(() => 1),
});
