class Silent extends Map { forEach() {} }
class Empty extends Set { *[Symbol.iterator]() {} }
class Stopped extends Date { getTime() { return 0; } }
console.log(structuredClone([new Silent([[1, 2]]), new Empty([1]), new Stopped(5)]));

class Renamed extends Event {
  get type() { return 'second'; }
  get defaultPrevented() { return true; }
}
const target = new EventTarget();
target.addEventListener('second', () => console.log('heard'));
console.log(target.dispatchEvent(new Renamed('first')));

console.log(Buffer.from('abc').indexOf(Buffer.from('b'), 0, 'unknown'), Buffer.from('abc').indexOf('b', 0, 5));
