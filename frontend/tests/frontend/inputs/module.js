import imported, * as namespace from 'a';
export let counter = 0;
export { imported as again, counter as alias };
export * from 'b';
export default function () { counter += imported; }
const local = this;
await using resource = namespace;
