// A URL and its `searchParams` see each other's changes, in any order.
const url = new URL('https://example.org/a?x=1#top');
const { searchParams } = url;
searchParams.append('y', 'a b');
url.pathname = '/b';
console.log(url.href);
searchParams.delete('x');
url.search = '?z=3';
console.log(url.href, `${searchParams}`);
searchParams.set('z', '4');
url.href = 'https://example.org/?w=5';
console.log(url.search, searchParams.get('w'), searchParams.get('z'));
searchParams.delete('w');
console.log(JSON.stringify(url));
