// Builtins find the methods of protocols through a cache, which every change of the prototype chain must reach.
const OFTEN = 500; // Enough for the cache to take an entry.
class Base {}
class Middle extends Base {}
const subject = new Middle();
const observe = () => [`${subject}`, +subject, JSON.stringify(subject), Object.prototype.toString.call(subject)];
const expect = (...values) => {
  for (let i = 0; i < OFTEN; i++) assertEquals(values, observe());
};

expect("[object Object]", NaN, "{}", "[object Object]");
Base.prototype.valueOf = () => 1;
Base.prototype[Symbol.toStringTag] = "Base";
expect("[object Base]", 1, "{}", "[object Base]");
Base.prototype.valueOf = () => 2;
Middle.prototype.toJSON = () => "middle";
expect("[object Base]", 2, '"middle"', "[object Base]");
Object.defineProperty(Middle.prototype, Symbol.toPrimitive, { get() { return this === subject ? () => 3 : null; }, configurable: true });
expect("3", 3, '"middle"', "[object Base]");
delete Middle.prototype[Symbol.toPrimitive];
subject.toJSON = () => "own";
expect("[object Base]", 2, '"own"', "[object Base]");
Object.setPrototypeOf(Middle.prototype, new Proxy({}, { get: (_, key) => (key === Symbol.toPrimitive ? () => 4 : "Proxy") }));
expect("4", 4, '"own"', "[object Proxy]");

const handler = {};
const proxy = new Proxy({ x: 1 }, handler);
const expectRead = (value) => {
  for (let i = 0; i < OFTEN; i++) assertSame(value, proxy.x);
};
expectRead(1);
Object.prototype.get = () => 2;
expectRead(2);
delete Object.prototype.get;
expectRead(1);
handler.get = () => 3;
expectRead(3);

class Bytes extends Uint8Array {}
const bytes = new Bytes(4);
for (let i = 0; i < OFTEN; i++) assertTrue(bytes.subarray(1) instanceof Bytes);
Object.defineProperty(Bytes, Symbol.species, { value: Uint8Array });
assertEquals(false, bytes.subarray(1) instanceof Bytes);
