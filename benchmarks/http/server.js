// Serves HTTP on loopback while `wrk` loads it over 50 connections: three seconds to warm up, and four that count.
// The argument is `plain` or `express`. After it, `cpu` counts the seconds of the server's CPU time instead of the clock's: with
// few cores, `wrk` itself limits the rate.
"use strict";
const { execFile } = require("node:child_process");
const { createServer } = require("node:http");
const { promisify } = require("node:util");

const handlers = {
  plain: () => (request, response) => response.end("Hello\n"),
  express: () => require("express")().get("/:id", (request, response) => response.json({ id: request.params.id })),
};

const server = createServer(handlers[process.argv[2]]()).listen(0, "127.0.0.1", async () => {
  const url = `http://127.0.0.1:${server.address().port}/7`;
  const load = (seconds) => promisify(execFile)("wrk", ["-t1", "-c50", `-d${seconds}s`, url]);
  await load(3);
  const before = process.cpuUsage();
  const { stdout } = await load(4);
  const { user, system } = process.cpuUsage(before);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`requests failed: ${stdout}`);
  const count = /(\d+) requests in/.exec(stdout)[1];
  if (process.argv[3] === "cpu") console.log(`@score ${(count * 1e6) / (user + system)} requests a second of CPU time`);
  else console.log(`@score ${/Requests\/sec:\s*(\S+)/.exec(stdout)[1]} requests a second`);
  server.close();
});
