// Objects of one shape each have their own accessor, which may be replaced, or lack its getter.
const make = (descriptor) => Object.defineProperty({ id: 7 }, 'value', { configurable: true, ...descriptor });
function sum(object) {
  let total = 0;
  for (let i = 0; i < 3000; i++) total += object.value;
  return total;
}
console.log(sum(make({ get: () => 1 })), sum(make({ get: () => 2 })));
console.log(sum(make({ get() { return this.id; } })));
console.log(sum(make({ set() {} })), sum(make({ value: 3 })));
try {
  sum(make({ get() { throw new Error('from the getter'); } }));
} catch (error) {
  console.log(error.message);
}

const exported = {};
let live = 1;
Object.defineProperty(exported, 'live', { configurable: true, enumerable: true, get: () => live });
function watch(change) {
  let total = 0;
  for (let i = 0; i < 20000; i++) {
    if (i === 15000) change();
    total += exported.live;
  }
  return total;
}
console.log(watch(() => (live = 2)));
console.log(watch(() => (live = 0.5)));
console.log(watch(() => Object.defineProperty(exported, 'live', { get: () => 10 })));
console.log(watch(() => Object.defineProperty(exported, 'live', { get: undefined })));
console.log(watch(() => Object.defineProperty(exported, 'live', { get: Math.max })));
Object.defineProperty(exported, 'live', { get: () => 1 });
console.log(watch(() => Object.defineProperty(exported, 'live', { value: 5 })));
console.log(watch(() => delete exported.live));
