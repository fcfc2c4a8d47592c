// Serves HTTP on loopback while `wrk` loads it over 50 connections: three seconds to warm up, and four that count.
// The argument is `plain` or `express`.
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
  const { stdout } = await load(4);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`requests failed: ${stdout}`);
  console.log(`@score ${/Requests\/sec:\s*(\S+)/.exec(stdout)[1]} requests a second`);
  server.close();
});
