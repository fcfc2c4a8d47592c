// Regular expressions over a server's log: named groups, a sticky tokenizer, replacing and splitting.
"use strict";
const { benchmark, hashText, mix, seeded } = require("./harness.js");

const PATHS = ["/index.html", "/api/v2/users/", "/static/app.min.js?v=", "/search?q=caf%C3%A9+menu&page=", "/img/logo_"];
const AGENTS = ["Mozilla/5.0 (X11; Linux x86_64) Firefox/128.0", "curl/8.5.0", "ExampleBot/2.1 (mail: ops@example.org)"];

const LINE = /^(?<host>\d{1,3}(?:\.\d{1,3}){3}) \[(?<time>[^\]]+)\] "(?<method>GET|POST|PUT) (?<path>\S+)" (?<status>\d{3}) "(?<agent>.*)"$/gm;
const TOKEN = /\s+|(\d+(?:\.\d+)?)|([a-z_]\w*)|("(?:[^"\\]|\\.)*")|./iy;

function makeLine(next) {
  const time = `2024-0${1 + next(9)}-${10 + next(18)} ${10 + next(14)}:${10 + next(50)}`;
  const request = `${["GET", "POST", "PUT"][next(3)]} ${PATHS[next(5)]}${next(9999)}`;
  return `10.${next(256)}.${next(256)}.${next(256)} [${time}] "${request}" ${[200, 304, 404, 500][next(4)]} "${AGENTS[next(3)]}"`;
}

benchmark({ name: "regexps", rounds: 30, expected: -1040931748 }, () => {
  const next = seeded(8);
  const log = Array.from({ length: 3000 }, () => makeLine(next)).join("\n");
  let digest = 0;
  for (const { groups } of log.matchAll(LINE)) {
    const path = groups.path.replace(/%([0-9A-F]{2})/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
    digest = mix(digest, path.split(/[/?&=]+/).length + Number(/bot|spider|curl/i.test(groups.agent)));
  }
  for (let token; (token = TOKEN.exec(log)); ) digest = mix(digest, token[1] ? 1 : token[2] ? 2 : token[3] ? 3 : 4);
  const cleaned = log.replace(/(\d{4})-(\d\d)-(\d\d)/g, "$3/$2/$1").replace(/\b[\w.]+@\w+(?:\.\w+)+\b/g, "<mail>");
  return mix(digest, hashText(cleaned));
});
