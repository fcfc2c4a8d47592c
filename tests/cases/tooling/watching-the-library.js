// What a program can learn of the library's work: channels, entries of the timeline, and the profile of collections.
// flags: --expose-gc
"use strict";
const { spawn } = require("node:child_process");
const channels = require("node:diagnostics_channel");
const { once } = require("node:events");
const http = require("node:http");
const { GCProfiler } = require("node:v8");
const { Worker } = require("node:worker_threads");

async function main() {
  const requires = { start: ({ id }) => console.log("require", id), error: ({ error }) => console.log(error.code) };
  channels.tracingChannel("module.require").subscribe(requires);
  try {
    require("./not-there");
  } catch {
    channels.tracingChannel("module.require").unsubscribe(requires);
  }

  channels.subscribe("child_process", (message) => console.log(message.process.constructor.name));
  channels.tracingChannel("child_process.spawn").subscribe({ start: ({ options }) => console.log(options.file), end: () => console.log("spawned") });
  // Only the calls that gather output have this option, and execa gives `spawn` a list under its name.
  await once(spawn("true", { maxBuffer: [1] }), "close");
  channels.subscribe("worker_threads", ({ worker }) => console.log(worker.constructor.name));
  await once(new Worker("", { eval: true }), "exit");

  const entries = [];
  const observer = new PerformanceObserver((list) => entries.push(...list.getEntries()));
  observer.observe({ entryTypes: ["http", "net"] });
  const server = http.createServer((request, response) => response.writeHead(201).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const [response] = await once(http.get({ host: "127.0.0.1", port: server.address().port, path: "/a", agent: false }), "response");
  response.resume();
  await once(server.close(), "close");
  entries.push(...observer.takeRecords());
  observer.disconnect();
  console.log(entries.map(({ name, detail }) => `${name} ${detail.host ?? `${detail.req.url.slice(-2)} ${detail.res.statusCode}`}`).sort());

  const profiler = new GCProfiler();
  gc();
  profiler.start();
  for (let count = 0; count < 100; count++) globalThis.garbage = Array(1000).fill(count);
  gc();
  const { statistics } = profiler.stop();
  const freed = statistics.reduce((sum, { beforeGC, afterGC }) => sum + beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize, 0);
  console.log(statistics.at(-1).gcType, freed > 200000, profiler.stop());

  setTimeout(() => console.log(process.getActiveResourcesInfo().includes("Timeout"), "fs" in process.binding("natives")));
}
main();
