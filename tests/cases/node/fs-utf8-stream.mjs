// A log is written in order, at once or on the pool, and goes on in a new file after it has been moved.
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';

for (const sync of [false, true]) {
  using folder = fs.mkdtempDisposableSync(`${os.tmpdir()}/log-`);
  const dest = `${folder.path}/deep/log`;
  const log = new fs.Utf8Stream({ dest, sync, mkdir: true, minLength: 100 });
  await once(log, 'ready');
  const lines = Array.from({ length: 3000 }, (_, index) => `${index} é🌍\n`);
  for (const line of lines) log.write(line);
  await new Promise((resolve) => log.flush(resolve));
  fs.renameSync(dest, `${dest}.1`);
  log.reopen();
  log.write('last\n');
  log.end();
  await once(log, 'close');
  console.log(sync, `${fs.readFileSync(`${dest}.1`)}${fs.readFileSync(dest)}` === `${lines.join('')}last\n`, fs.readFileSync(dest, 'utf8').endsWith('last\n'));
}
