// flags: --jitless
// Buffers that are detached or shared with another thread, and waits that the event loop ends.
const bytes = new Uint8Array(4);
$262.detachArrayBuffer(bytes.buffer);
assertEquals(0, bytes.length);
assertThrows(() => $262.detachArrayBuffer({}), TypeError);
assertThrows(() => $262.agent.broadcast(new ArrayBuffer(4)), TypeError);

const words = new Int32Array(new SharedArrayBuffer(8));
const outcomes = [];
Atomics.waitAsync(words, 0, 0, 1).value.then((outcome) => outcomes.push(outcome)).then(() => {
  $262.agent.start(`$262.agent.receiveBroadcast((buffer, number) => {
    $262.agent.report(typeof number + " " + number);
    Atomics.notify(new Int32Array(buffer), 1);
  })`);
  const notified = Atomics.waitAsync(words, 1, 0).value;
  $262.agent.broadcast(words.buffer, 7n);
  return notified;
}).then((outcome) => {
  assertEquals(["timed-out", "ok"], [...outcomes, outcome]);
  assertEquals(["bigint 7", null], [$262.agent.getReport(), $262.agent.getReport()]);
  clearTimeout(watchdog);
});
const watchdog = setTimeout(() => assertUnreachable("the waits ended"), 60_000);
