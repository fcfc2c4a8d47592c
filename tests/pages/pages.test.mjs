// Drives the lab's pages in Chromium. `tools/test-pages` runs it.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { largeProgram } from './large-program.mjs';

const { ENGINE, ROOT, BROWSER } = process.env;
const MOST_BYTES = 5e6;
const MOST_ELEMENTS = 15_000;

const browser = await chromium.launch({ executablePath: BROWSER });
after(() => browser.close());
fs.writeFileSync('large.js', largeProgram());

function upshift(...words) {
  return execFileSync(ENGINE, words, { encoding: 'utf8' });
}

/** Runs `lab` to write a page, and opens that. The test fails if the page throws, asks for anything, or is too large. */
async function open(t, ...words) {
  const file = path.resolve(`${t.name.replaceAll(/\W+/g, '-')}.html`);
  fs.rmSync(file, { force: true });
  upshift('lab', ...words, '--out', file);
  assert.ok(fs.statSync(file).size < MOST_BYTES);
  const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
  page.setDefaultTimeout(60_000);
  const problems = [];
  const url = pathToFileURL(file).href;
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('request', (request) => request.url() !== url && problems.push(`it asks for ${request.url()}`));
  t.after(async () => {
    await page.screenshot({ path: file.replace(/html$/, 'png') });
    assert.deepEqual(problems, []);
    await page.close();
  });
  await page.goto(url);
  return page;
}

const texts = (locator) => locator.allTextContents();
const elements = (page) => page.evaluate(() => document.querySelectorAll('*').length);

test('inspect follows a large function', async (t) => {
  const page = await open(t, 'inspect', 'large.js', '--function=scan');
  await page.locator('nav .turbofan[aria-current=true]').waitFor();
  assert.ok((await elements(page)) < MOST_ELEMENTS);
  assert.match(await page.locator('nav h2 + p').textContent(), /^large\.js:\d+/);
  assert.deepEqual(await texts(page.locator('#back-end option')), ['machine code', "Cranelift's IR", 'machine operations']);

  // The graph has the function's loops, and opens on the hottest block, which the other panes show.
  assert.ok((await page.locator('.block').count()) > 100);
  assert.ok((await page.locator('.edge.back').count()) > 0);
  await page.getByLabel('Loops').selectOption({ index: 1 });
  const header = await page.locator('.block.header.chosen .name').textContent();
  assert.ok((await page.locator('#ir .current').textContent()).startsWith(`${header.split(' ')[0]}(`));
  await page.getByLabel('Go to the hottest block').click();
  assert.match(await page.locator('#source .chosen').textContent(), /while \(|pos\+\+/);

  const scale = () => page.locator('.graph > g').evaluate((scene) => scene.getCTM().a);
  const before = await scale();
  await page.getByLabel('Show the whole graph').click();
  assert.ok((await scale()) < before);

  // Far down a listing, a use leads to its definition.
  await page.getByLabel('Find in IR').fill('Checked(');
  await page.getByLabel('Find in IR').press('Shift+Enter');
  const use = page.locator('#ir .current a').nth(1);
  const name = await use.textContent();
  await use.click();
  assert.ok((await texts(page.locator('#ir footer .use'))).every((text) => text.includes(name)));
  await page.locator('#ir footer .definition').click();
  assert.ok((await page.locator('#ir .current').textContent()).includes(`${name}: `));

  // Each pass shows what it has removed, and each tier its own stages.
  const passes = await texts(page.locator('#ir option'));
  for (const index of passes.keys()) await page.getByLabel('IR', { exact: true }).selectOption({ index });
  await page.getByLabel('Find in Source').fill('function scan');
  await page.getByLabel('Find in Source').press('Enter');
  await page.getByLabel('IR', { exact: true }).selectOption({ index: passes.findIndex((pass) => !pass.endsWith('−0)')) });
  await page.locator('#ir .removed').first().waitFor();
  await page.locator('nav .maglev').first().click();
  await page.locator('nav .maglev[aria-current=true]').waitFor();
  assert.deepEqual(await texts(page.locator('#back-end option')), ['machine code', 'machine operations']);
});

test('inspect counts blocks', async (t) => {
  const program = 'function odd(n) {\n  let odd = 0;\n  for (let i = 0; i < n; i++) if (i % 4 === 1) odd++;\n  return odd;\n}';
  fs.writeFileSync('counted.js', `${program}\nodd(8); %OptimizeFunctionOnNextCall(odd); odd(400);`);
  const flags = '--flags=--allow-natives-syntax --disable-pass=loop-peeling';
  const page = await open(t, 'inspect', 'counted.js', '--function=counted.js:3', flags);
  await page.locator('.block.header').waitFor();
  assert.match(await page.locator('.block.header').textContent(), /×401/);
  const boxes = await texts(page.locator('.block'));
  assert.ok(boxes.some((text) => text.includes('×100')) && boxes.some((text) => text.includes('×1Return')), boxes.join());
});

test('inspect leads from a deoptimization to its line', async (t) => {
  const page = await open(t, 'inspect', `${ROOT}/examples/tiering.js`, '--function=area', '--flags=--no-maglev');
  const deopt = page.locator('nav .deopt').first();
  assert.match(await deopt.textContent(), /which adds label/);
  await deopt.click();
  await page.locator('nav .deopt[aria-current=true]').waitFor();
  assert.match(await page.locator('#source .chosen').textContent(), /\.width/);
});

test('the timeline zooms and searches', async (t) => {
  upshift('--predictable', '--events=large.jsonl', 'large.js');
  const page = await open(t, 'report', 'large.jsonl');
  const status = page.locator('.status');
  const figures = async () => (await status.textContent()).match(/[\d.]+/g).map(Number);
  const [shown, , , end] = await figures();
  assert.ok(shown > 1000 && (await elements(page)) < MOST_ELEMENTS);

  await page.getByLabel('Search').fill('worker1234 ');
  assert.deepEqual(await texts(page.locator('.rows .name')), ['worker1234']);
  assert.match(await page.locator('.rows .file').textContent(), /^large\.js:\d+$/);
  await page.getByLabel('Search').fill('');

  await page.getByLabel('Order').selectOption('time in the queue');
  await page.locator('.rows .name').first().click();
  await page.locator('.story button', { hasText: /^queued/ }).first().click();
  const [, , from, to] = await figures();
  assert.ok(to - from < end && to > from);
  assert.ok((await texts(page.locator('.rows .chosen title'))).some((title) => title.startsWith('queued: ')));

  await page.getByLabel('Show the whole run').click();
  const axis = page.locator('.lanes svg').first();
  await axis.scrollIntoViewIfNeeded();
  const { x, y, width } = await axis.boundingBox();
  await page.mouse.move(x + width / 4, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 5, { steps: 3 });
  await page.mouse.up();
  assert.deepEqual((await figures()).slice(2).map((ms) => Math.round((ms / end) * 100)), [25, 50]);
});

test('plots show each process', async (t) => {
  // Four processes whose iterations get faster at the tenth, and one whose iterations get slower.
  const results = JSON.parse(fs.readFileSync(`${ROOT}/tests/fixtures/released/results-1.json`, 'utf8'));
  const [model] = results.trials;
  const iterations = (run) => Array.from({ length: 60 }, (_, nth) => ({ start_ms: nth, ms: (nth < 9 ? 4 : run === 4 ? 8 : 1) + run / 10 }));
  results.plan.runs = 5;
  results.trials = [0, 1, 2, 3, 4].map((run) => ({ ...model, program: 0, config: 0, run, iterations: iterations(run) }));
  fs.writeFileSync('processes.json', JSON.stringify(results));
  const page = await open(t, 'report', 'processes.json');
  const plot = page.locator('svg', { has: page.locator('.median') });
  assert.deepEqual(await Promise.all(['.process', '.band'].map((part) => plot.locator(part).count())), [5, 1]);
  assert.match(await plot.textContent(), /iteration.*time of one iteration, ms.*4 warm-up, 1 slowdown/);

  await page.getByText('Each process of').click();
  const panel = page.getByRole('img', { name: 'process 5: slowdown' });
  const middle = async (locator) => locator.boundingBox().then(({ x, width }) => x + width / 2);
  const tenth = await middle(panel.getByText('10', { exact: true }).first());
  assert.ok(Math.abs((await middle(panel.locator('.changepoints'))) - tenth) < 1);
});

test('released files have their timelines', async (t) => {
  const files = ['events-1.jsonl', 'results-1.json'].map((name) => `${ROOT}/tests/fixtures/released/${name}`);
  const page = await open(t, 'report', ...files);
  const timelines = page.locator('details[open] .timeline');
  assert.ok((await timelines.count()) >= 2);
  await timelines.first().locator('.name', { hasText: 'area' }).waitFor();
  await timelines.last().locator('.name', { hasText: 'formula' }).waitFor();
  const titles = await texts(timelines.first().locator('.rows title'));
  assert.ok(['optimized: ', 'deoptimized: wrong shape'].every((start) => titles.some((title) => title.startsWith(start))));
});

test('names stay text in a report', async (t) => {
  const configs = ['--config', '<img>=', '--config', 'quick=--no-turbofan --interrupt-budget-for-maglev=500'];
  fs.rmSync('odd.json', { force: true });
  upshift('lab', 'bench', `${ROOT}/tests/fixtures/odd-names.js`, '--clock=virtual', '--iterations=2', '--out=odd.json', ...configs);
  const page = await open(t, 'report', 'odd.json');
  const row = page.locator('.timeline').last().locator('.lane', { hasText: '</script>' }).first();
  await row.locator('.name').click();
  assert.match(await page.locator('.story').last().textContent(), /^<\/script> .*quick: /);
  assert.equal(await page.locator('img').count(), 0);
});

test('names stay text in an inspection', async (t) => {
  const page = await open(t, 'inspect', `${ROOT}/tests/fixtures/odd-names.js`, '--function=</script>');
  await page.locator('#source .line', { hasText: "'</script>'(n) {" }).waitFor();
  assert.equal(await page.locator('nav h2').textContent(), '</script>');
});
