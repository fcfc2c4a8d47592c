// A port counts its listeners, and keeps the process alive only while it has one for messages.
const { MessageChannel } = require('node:worker_threads');

const { port1, port2 } = new MessageChannel();
const show = (when) => console.log(when, port1.listenerCount('message'), port1.hasRef());
const first = (data) => console.log('first', data);
const second = (data) => console.log('second', data);

show('new');
port1.on('message', first).on('message', second);
show('two');
port1.off('message', first).off('message', second);
show('none');
port1.on('message', first).on('message', function last(data) {
  port1.off('message', first).off('message', last);
  show(`after ${data}`);
});
show('again');
port2.postMessage('hello');
