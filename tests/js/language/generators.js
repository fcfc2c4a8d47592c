function* echo() {
  try {
    let sent;
    for (let i = 0; ; i++) sent = yield [i, sent];
  } finally {
    yield "cleanup";
  }
}
const generator = echo();
assertEquals({ value: [0, undefined], done: false }, generator.next("ignored"));
assertEquals({ value: [1, "a"], done: false }, generator.next("a"));
assertEquals({ value: "cleanup", done: false }, generator.return(7));
assertEquals({ value: 7, done: true }, generator.next());
assertEquals({ value: undefined, done: true }, generator.next());
assertThrows(() => generator.throw(new RangeError()), RangeError);

const reentrant = (function* () {
  yield reentrant.next();
})();
assertThrows(() => reentrant.next(), TypeError, "Generator is already running");
assertTrue(reentrant.next().done);

function* walk(depth) {
  if (depth === 0) return yield { depth };
  yield* walk(depth - 1);
  yield* walk(depth - 1);
}
assertEquals(256, [...walk(8)].length);

function* endless() {
  yield* endless();
}
assertThrows(() => endless().next(), RangeError);

asyncTest(async () => {
  async function* count() {
    yield Promise.resolve(1);
    await null;
    yield* [2, Promise.resolve(3)];
  }
  const counter = count();
  const results = await Promise.all([counter.next(), counter.next(), counter.return(Promise.resolve(9)), counter.next()]);
  assertEquals([1, 2, 9, undefined], results.map((result) => result.value));
  assertEquals([false, false, true, true], results.map((result) => result.done));
  await assertRejects(counter.next.call(generator), TypeError);

  let closed = 0;
  const rejecting = { next: () => ({ value: Promise.reject(new RangeError()) }), return: () => ({ closed: closed++ }) };
  const loop = async () => {
    for await (const value of { [Symbol.iterator]: () => rejecting }) assertUnreachable(value);
  };
  await assertRejects(loop(), RangeError);
  assertEquals(1, closed);
});
