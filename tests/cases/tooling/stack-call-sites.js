// Call sites tell the receiver, the method and the kind of call, and hot code gives the same names as cold.
const titles = (error, count) => error.stack.split('\n').filter((line) => !line.includes('node:')).slice(1, 1 + count).map((line) => line.trim().replace(/ ?\(?\/.*$/, '')).join(' | ');
class Base {
  area() {
    return [new Error(), this][0];
  }

  get size() {
    return [new Error(), this][0];
  }
}
class Square extends Base {}
function Old() {
  this.error = new Error();
}
Old.prototype.grow = function () {
  return [new Error(), this][0];
};
const table = { alias: function named() { return [new Error(), this][0]; }, short() { return new Error(); } };
const { area } = Base.prototype;
for (const error of [new Square().area(), new Square().size, area(), new Old().grow(), table.alias()]) console.log(titles(error, 1));
try {
  JSON.parse('{');
} catch (error) {
  console.log(titles(error, 1));
}
new Promise(() => console.log(titles(new Error(), 2)));
const seen = new Set();
for (let round = 0; round < 3000; round++) seen.add([new Base().area(), new Old().error, table.short(), area()].map((error) => titles(error, 1)).join());
console.log(seen);

Error.prepareStackTrace = (error, sites) => sites;
const holder = { find() { return [new Error().stack[0], this][0]; } };
const site = holder.find();
console.log(site.getTypeName(), site.getMethodName(), site.getThis() === holder, site.getFunction() === holder.find, site.isToplevel(), site.isConstructor());
Error.prepareStackTrace = undefined;

async function leaf() {
  await null;
  throw new Error();
}
class Job {
  async run() {
    await Promise.all([1, leaf().then((value) => value)]);
  }
}
new Job().run().catch((error) => console.log(titles(error, 3)));
