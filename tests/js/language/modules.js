asyncTest(async () => {
  const counter = await import("./fixtures/counter.mjs");
  assertEquals(["count", "default", "file", "increment", "self"], Object.keys(counter));
  assertEquals(["default", "counter.mjs"], [counter.default.name, counter.file]);
  assertSame(counter, counter.self);
  assertFalse(Reflect.set(counter, "count", 5));
  counter.increment();
  assertEquals(1, counter.count);

  assertEquals({ total: 6, count: 2 }, (await import("./fixtures/awaits.mjs")).result);
  assertEquals([true, "Cannot access 'late' before initialization"], (await import("./fixtures/even.mjs")).early);

  await assertRejects(import("./fixtures/absent.mjs"), Error, /^Cannot find module/);
  await assertRejects(import("./fixtures/data.json"), TypeError);
  await assertRejects(import("./fixtures/unresolved.mjs"), SyntaxError, /does not provide an export named 'missing'/);
  const failure = await assertRejects(import("./fixtures/throws.mjs"), RangeError);
  assertSame(failure, await assertRejects(import("./fixtures/throws.mjs")));
});
