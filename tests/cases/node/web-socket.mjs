// `WebSocket`, against a server that is written here and sends exactly the bytes that each case needs.
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

const frame = (first, payload) => Buffer.concat([Buffer.of(first, Buffer.byteLength(payload)), Buffer.from(payload)]);

/** Sends each frame back without its mask, and ends after a close. */
function echo(socket) {
  let bytes = Buffer.alloc(0);
  socket.on("data", (chunk) => {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.length >= 6) {
      const short = bytes[1] & 127;
      const head = { 126: 4, 127: 10 }[short] ?? 2;
      if (bytes.length < head + 4) return;
      const length = head === 2 ? short : head === 4 ? bytes.readUInt16BE(2) : bytes.readUInt32BE(6);
      if (bytes.length < head + 4 + length) return;
      const payload = bytes.subarray(head + 4, head + 4 + length).map((byte, index) => byte ^ bytes[head + (index % 4)]);
      const isPong = bytes[0] === 0x8a;
      socket.write(isPong ? frame(0x81, `pong ${payload}`) : Buffer.concat([Buffer.of(bytes[0], short), bytes.subarray(2, head), payload]));
      if (bytes[0] === 0x88) socket.end();
      bytes = bytes.subarray(head + 4 + length);
    }
  });
}

const GREETINGS = {
  "/fragments": [frame(0x01, Buffer.of(0xc3)), frame(0x89, "there?"), frame(0x80, Buffer.of(0xa9))],
  "/closes": [frame(0x81, "last"), frame(0x88, Buffer.from("\x0f\xa0bye", "latin1"))],
  "/bad-text": [frame(0x81, Buffer.of(0xff))],
  "/bad-opcode": [frame(0x83, "")],
  "/stray-fragment": [frame(0x80, "a")],
};

const server = createServer().on("upgrade", ({ url, headers }, socket) => {
  socket.on("error", () => {}).on("end", () => socket.end());
  if (url === "/refuses") return socket.end("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n");
  const accept = hash("sha1", `${url === "/bad-key" ? "" : headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`, "base64");
  const protocol = headers["sec-websocket-protocol"] ? "Sec-WebSocket-Protocol: second\r\n" : "";
  const head = `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n${protocol}\r\n`;
  socket.write(Buffer.concat([Buffer.from(head), ...(GREETINGS[url] ?? [])]));
  return url === "/hangs-up" ? socket.end() : echo(socket);
});
await once(server.listen(0, "127.0.0.1"), "listening");

/** The socket is closed after `count` messages. */
async function talk(path, { protocols, count, sends = [] } = {}) {
  const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}${path}`, protocols);
  const heard = [];
  socket.binaryType = "arraybuffer";
  socket.onopen = () => sends.forEach((data) => socket.send(data));
  socket.onmessage = ({ data }) => {
    heard.push(typeof data === "string" ? data : `${data.byteLength} bytes ${hash("md5", Buffer.from(data)).slice(0, 6)}`);
    if (heard.length === count) socket.close(3001, "done");
  };
  const { code, reason, wasClean } = await new Promise((resolve) => (socket.onclose = resolve));
  console.log(path, heard, code, reason, wasClean, socket.protocol, socket.readyState);
}

const sizes = [0, 1, 125, 126, 65535, 65536, 200001].map((length) => Uint8Array.from({ length }, (_, index) => index));
await talk("/echo", { protocols: ["first", "second"], count: 10, sends: ["é", new Blob(["blob"]), "after the blob", ...sizes] });
await talk("/fragments", { count: 2 });
for (const path of ["/closes", "/bad-text", "/bad-opcode", "/stray-fragment", "/refuses", "/bad-key", "/hangs-up"]) await talk(path);
server.close();

for (const args of [["ftp://127.0.0.1/"], ["ws://127.0.0.1/#part"], ["ws://127.0.0.1/", ["a", "a"]]]) {
  try {
    new WebSocket(...args).close();
  } catch (error) {
    console.log(error.name);
  }
}
console.log(new CloseEvent("close", { code: 1000 }).code, navigator.userAgent, navigator.hardwareConcurrency > 0);
