// What can go to another thread besides data: streams, open files and signals; and messages that are sent by a thread's id.
import { once } from "node:events";
import { open } from "node:fs/promises";
import { transferableAbortController } from "node:util";
import { Worker, isMainThread, parentPort, postMessageToThread, workerData } from "node:worker_threads";

const outcome = (promise) => promise.then(() => "done", (error) => error.code ?? error.message);

if (isMainThread) {
  const file = await open(import.meta.filename);
  const controller = transferableAbortController();
  const written = [];
  const parts = {
    file,
    signal: controller.signal,
    readable: ReadableStream.from(["a", "b", "c"]),
    writable: new WritableStream({ write: (chunk) => void written.push(chunk) }),
    transform: new TransformStream({ transform: (chunk, queue) => queue.enqueue(chunk.toUpperCase()) }),
    failing: new ReadableStream({ pull: (queue) => queue.error(new Error("broken")) }),
  };
  const worker = new Worker(import.meta.filename, { workerData: parts, transferList: Object.values(parts) });
  console.log(file.fd, parts.readable.locked);
  console.log(...(await once(worker, "message")));
  for (const value of ["hello", "throw"]) console.log(await outcome(postMessageToThread(worker.threadId, value)));
  console.log(await outcome(postMessageToThread(0, "")), await outcome(postMessageToThread(99, "")));
  controller.abort("enough");
  const [error] = await once(worker, "error");
  console.log(error.message, error.cause.code, written);
} else {
  const { file, signal, readable, writable, transform, failing } = workerData;
  const heard = [];
  process.on("workerMessage", (value, source) => {
    if (value === "throw") throw new Error(value);
    heard.push(`${value} from ${source}`);
  });
  await readable.pipeThrough(transform).pipeTo(writable);
  const start = (await file.readFile("utf8")).slice(0, 7);
  await file.close();
  const alive = setInterval(() => {}, 1000);
  parentPort.postMessage([start, await outcome(failing.getReader().read())]);
  await once(signal, "abort");
  clearInterval(alive);
  throw new Error(`${signal.reason}, ${heard}`, { cause: Object.assign(new Error("first"), { code: "OWN" }) });
}
