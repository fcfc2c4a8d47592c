// Blob, File, Headers, FormData, Request and Response, with no network.
import { resolveObjectURL } from 'node:buffer';
import { mkdtempSync, openAsBlob, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { isDeepStrictEqual } from 'node:util';

const attempt = async (label, action) => {
  try {
    console.log(label, await action());
  } catch (error) {
    console.log(label, 'throws', error.name);
  }
};

const source = new Uint8Array([104, 105]);
const blob = new Blob([source, ' ', new Blob(['wörld']), 1], { type: 'Text/Plain' });
source.fill(0);
(await blob.bytes()).fill(0);
console.log(blob, await blob.text(), await blob.slice(1, -1).slice(-5).text(), blob.slice(5, 2).size);
console.log(isDeepStrictEqual(new Blob(['a']), new Blob(['bb'])));
const file = new File(['abc'], 'a "b".txt', { type: 'text/x', lastModified: 5 });
console.log(file, await structuredClone(blob).text(), structuredClone(file).name);
const url = URL.createObjectURL(blob);
console.log(await resolveObjectURL(url).text(), await (await fetch(url, { headers: { range: 'bytes=0-1' } })).text());
URL.revokeObjectURL(url);
await attempt('revoked', () => fetch(url));
const data = await fetch('data:Text/X;a=b;base64,aGk=#fragment');
console.log(data.headers.get('content-type'), await data.text(), await (await fetch('data:,a%20%C3%A9')).text());

const folder = mkdtempSync(`${tmpdir()}/blob-`);
writeFileSync(`${folder}/a`, 'on the disk');
const stored = await openAsBlob(`${folder}/a`);
console.log(stored.size, await stored.slice(3).text(), await new Response(stored).text());
const handle = await open(`${folder}/a`);
console.log(await new Response(handle.readableWebStream()).text());
await handle.close();
writeFileSync(`${folder}/a`, 'changed');
await attempt('changed', () => stored.text());
rmSync(folder, { recursive: true });

const headers = new Headers([['B', ' 1 '], ['a', 'x'], ['Set-Cookie', 'p=1'], ['b', '2'], ['set-cookie', 'q=2']]);
console.log([...headers], headers.get('B'), headers.getSetCookie(), headers.get('none'));
await attempt('a line break', () => headers.set('a', 'x\r\nb: y'));
await attempt('a bad name', () => headers.append('a b', 'x'));
await attempt('beyond Latin-1', () => headers.set('a', '€'));
await attempt('immutable', () => Response.redirect('http://localhost/').headers.set('a', 'b'));

const form = new FormData();
form.append('name\n', 'one\ntwo');
form.append('twice', '1');
form.append('file', file);
form.append('twice', '2');
form.set('twice', 'é');
const parsed = await new Response(form).formData();
console.log([...parsed.keys()], parsed.get('name\r\n'), parsed.getAll('twice'), parsed.get('file').name, await parsed.get('file').text());
console.log([...(await new Response(new URLSearchParams({ a: 'b c' })).formData())]);
await attempt('cut short', () => new Response('--x\r\nContent-Disposition: form-data; name="a"\r\n\r\nb', { headers: { 'content-type': 'multipart/form-data; boundary=x' } }).formData());

const response = Response.json({ a: 1 }, { status: 201, headers: { x: 'y' } });
const copy = response.clone();
console.log(response.status, response.ok, [...response.headers], await response.json(), response.bodyUsed, await copy.text());
await attempt('read twice', () => response.text());
await attempt('no room for a body', () => new Response('x', { status: 204 }));
await attempt('bad status', () => new Response(null, { status: 99 }));
const streaming = new Response(ReadableStream.from([new Uint8Array([0xef, 0xbb, 0xbf, 65])]));
console.log(await streaming.clone().text(), await streaming.bytes());
await attempt('not bytes', () => new Response(ReadableStream.from(['text'])).text());

const controller = new AbortController();
const request = new Request('http://localhost/a?b#c', { method: 'post', body: 'sent', signal: controller.signal, redirect: 'manual' });
const derived = new Request(request, { headers: { a: 'b' } });
controller.abort('why');
console.log(request.bodyUsed, derived.method, derived.url, derived.redirect, [...derived.headers], derived.signal.reason, await derived.text());
await attempt('a GET with a body', () => new Request('http://localhost/', { body: 'x' }));
await attempt('credentials', () => new Request('http://user:secret@localhost/'));
await attempt('no duplex', () => new Request('http://localhost/', { method: 'PUT', body: new ReadableStream() }));
