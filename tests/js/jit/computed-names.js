// flags: --no-concurrent-recompilation
// A key that is built anew for each access equals the site's one name without being it.
const read = (object, key) => object[key];
const object = { name: 7 };
const built = () => ["na", "me"].join("");
for (let i = 0; i < 3; i++) assertSame(7, read(object, built()));
%OptimizeFunctionOnNextCall(read);
assertSame(7, read(object, built()));
assertOptimized(read);
