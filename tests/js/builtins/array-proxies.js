// IsArray looks through proxies, in every method that asks.
const proxy = new Proxy(new Proxy([1, [2]], {}), {});
assertTrue(Array.isArray(proxy));
assertEquals([0, 1, [2]], [0].concat(proxy));
assertEquals([1, 2], [proxy].flat(2));
assertEquals([1, [2]], [0].flatMap(() => proxy));

class Derived extends Array {}
assertTrue(Array.prototype.slice.call(new Proxy(new Derived(1, 2), {})) instanceof Derived);

const { proxy: revoked, revoke } = Proxy.revocable([], {});
revoke();
assertThrows(() => Array.isArray(revoked), TypeError);
