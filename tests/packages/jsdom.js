const { JSDOM } = require('jsdom');

const page = `<!DOCTYPE html><title>Stock</title>
<style>li.low { color: red }</style>
<ul><li class="low" data-count="1">nails<li data-count="40">bolts &amp; nuts</ul>
<form><input name="q" value="a b"></form>
<script>
  document.querySelector('ul').addEventListener('click', (event) => event.target.classList.toggle('low'));
  setTimeout(() => document.body.append(Object.assign(document.createElement('p'), { textContent: location.search })), 1);
</script>`;
const dom = new JSDOM(page, { url: 'http://localhost/stock?page=2', runScripts: 'dangerously' });
const { window } = dom;
const { document } = window;

console.log(document.title, Array.from(document.querySelectorAll('li'), (item) => `${item.dataset.count} ${item.textContent}`));
document.querySelector('li:nth-child(2)').click();
console.log(window.getComputedStyle(document.querySelector('li:last-child')).color);
console.log(new window.URLSearchParams(new window.FormData(document.forms[0])).toString());
console.log(window.eval('[] instanceof Array'), window.eval('[]') instanceof Array);
window.localStorage.setItem('seen', 1);
document.cookie = 'a=b; Path=/';
console.log(window.localStorage.seen, document.cookie);
new window.MutationObserver(([record]) => {
  console.log(record.addedNodes[0].outerHTML, document.querySelector('ul').outerHTML);
  window.close();
}).observe(document.body, { childList: true });
