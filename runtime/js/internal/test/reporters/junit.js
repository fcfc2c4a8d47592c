// JUnit's XML, which is written at the end.
'use strict';

const { describeError } = require('internal/test/reporters/words');

const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** XML has no way to write most control characters. */
const legal = (text) => `${text}`.toWellFormed().replace(/[^\t\n\r -\ufffd]/g, '');
const escape = (text) => legal(text).replace(/[&<>"]/g, (character) => ENTITIES[character]);
const nest = (lines) => lines.map((line) => `\t${line}`);

/** The lines of an element. One of them may be text with line breaks of its own. */
function element(tag, attributes, content = []) {
  const pairs = Object.entries(attributes).filter((pair) => pair[1] !== undefined);
  const head = tag + pairs.map(([name, value]) => ` ${name}="${escape(value).replaceAll('\n', '&#10;')}"`).join('');
  return content.length === 0 ? [`<${head}/>`] : [`<${head}>`, ...nest(content), `</${tag}>`];
}

/** `children` are the `lines` of what is inside, each with its `result` unless it is a comment. */
function describe(result, children) {
  const { name, classname = 'test', file, skip, todo, details: { duration_ms: duration, error } } = result;
  const time = (duration / 1000).toFixed(6);
  const results = children.flatMap((child) => child.result ?? []);
  const failure = error ? element('failure', { type: error.failureType ?? error.code, message: error.message }, [escape(describeError(error))]) : [];
  if (results.length === 0) {
    const skipped = skip || todo ? element('skipped', { type: skip ? 'skipped' : 'todo', message: skip || todo }) : [];
    return element('testcase', { name, time, classname, file, failure: error?.message }, [...skipped, ...failure]);
  }
  // What failed apart from its children would otherwise go unreported.
  const own = error && error.failureType !== 'subtestsFailed' ? element('testcase', { name, time, classname, file, failure: error.message }, failure) : [];
  const extra = own.length > 0 ? 1 : 0;
  const failures = results.filter((each) => each.details.error && !each.todo).length + extra;
  const counts = { disabled: 0, errors: 0, tests: results.length + extra, failures, skipped: results.filter((each) => each.skip || each.todo).length };
  const origin = { timestamp: new Date(Date.now() - duration).toISOString(), hostname: require('os').hostname() };
  return element('testsuite', { name, time, ...counts, ...origin }, [...children.flatMap((child) => child.lines), ...own]);
}

module.exports = async function* junit(events) {
  /** By nesting, what has been reported since the last result further out. */
  const levels = [[]];
  for await (const { type, data } of events) {
    if (type === 'test:diagnostic') (levels[data.nesting] ??= []).push({ lines: [`<!-- ${legal(data.message).replace(/-(?=-)/g, '&#45;')} -->`] });
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const [children = []] = levels.splice(data.nesting + 1);
    (levels[data.nesting] ??= []).push({ result: data, lines: describe(data, children) });
  }
  yield ['<?xml version="1.0" encoding="utf-8"?>', '<testsuites>', ...nest(levels[0].flatMap((child) => child.lines)), '</testsuites>', ''].join('\n');
};
