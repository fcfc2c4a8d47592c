// A clone takes what a builtin holds, whatever a subclass or an own property says of it.
"use strict";

class Pattern extends RegExp {
  get source() {
    return "(";
  }
}
class Tagged extends Uint8Array {
  get [Symbol.toStringTag]() {
    return "Tagged";
  }
}
class Sized extends ArrayBuffer {
  constructor() {
    super(4);
  }
}
const short = Object.defineProperty(new Uint8Array(4), "length", { value: 2 });
const view = Object.assign(new DataView(new ArrayBuffer(4)), { length: 1 });
console.log(structuredClone([new Pattern("a", "g"), new Tagged(2), short]));
console.log(structuredClone(view).byteLength, structuredClone(new Sized()).constructor.name);
console.log(Object.hasOwn(structuredClone(new Error()), "message"), Buffer.concat([short]).length);

const { port1, port2 } = new MessageChannel();
port1.on("message", (message) => {
  console.log(message, "has arrived before the close");
  port1.close();
});
port2.postMessage(1);
port2.postMessage(2);
