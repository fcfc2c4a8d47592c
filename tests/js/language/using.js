const log = [];
const resource = (name, key = Symbol.dispose) => ({ [key]: () => log.push(name) });
const failing = (error) => ({
  [Symbol.dispose]() {
    throw error;
  },
});

{
  using first = resource("first"), nothing = null, second = resource("second");
  log.push("body");
}
assertEquals(["body", "second", "first"], log.splice(0));

const error = assertThrows(() => {
  using outer = failing("outer"), inner = failing("inner");
  throw "body";
}, SuppressedError);
assertEquals(["outer", "inner", "body"], [error.error, error.suppressed.error, error.suppressed.suppressed]);

asyncTest(async () => {
  {
    await using first = resource("async", Symbol.asyncDispose), second = resource("sync");
    Promise.resolve().then(() => log.push("job"));
  }
  assertEquals(["sync", "job", "async"], log);
});
