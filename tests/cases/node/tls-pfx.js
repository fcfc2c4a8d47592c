// The option `pfx`. `openssl pkcs12 -export` has made both archives, of one key and a self-signed certificate that serve only here.
"use strict";
const { once } = require("node:events");
const { readFileSync } = require("node:fs");
const tls = require("node:tls");

const [aes, tripleDes] = ["aes", "triple-des"].map((name) => readFileSync(`${__dirname}/fixtures/${name}.pfx`));

async function main() {
  const options = { pfx: aes, passphrase: "sécret", requestCert: true, rejectUnauthorized: false };
  const server = tls.createServer(options, (socket) => socket.end(socket.getPeerCertificate().subject.CN));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = tls.connect({ host: "127.0.0.1", port: server.address().port, pfx: [{ buf: tripleDes }], rejectUnauthorized: false });
  console.log(`${await once(client, "data")}`, client.authorizationError);
  server.close();

  try {
    tls.createSecureContext({ pfx: aes, passphrase: "wrong" });
  } catch (error) {
    console.log(error.message);
  }
  let refused = 0;
  for (let length = 1; length < aes.length; length += 100) {
    try {
      tls.createSecureContext({ pfx: aes.subarray(0, length), passphrase: "sécret" });
    } catch {
      refused++;
    }
  }
  console.log(refused === Math.ceil((aes.length - 1) / 100));
}
main();
