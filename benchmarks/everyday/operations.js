// One-line operations of the language and the library, for `upshift lab bench --suite operations=…`.
const range = (n, f = (i) => i) => Array.from({ length: n }, (_, i) => f(i));
const words = range(64, (i) => `word${(i * 7919) % 1000}`);
const text = words.join(' ');
const records = range(64, (id) => ({ id, name: words[id], score: id / 4 }));

module.exports = {
  // Objects
  'own-getter': () => {
    const m = {};
    let v = 1;
    Object.defineProperty(m, 'v', { enumerable: true, get: () => v });
    return (i) => m.v + (v = i & 7);
  },
  'after-delete': () => (i) => {
    const o = { a: i, b: 2, c: 3 };
    delete o.b;
    return o.a + o.c;
  },
  'read-many-deleted': () => {
    const all = range(64, (a) => {
      const o = { a, b: 1, c: 2 };
      delete o.b;
      return o;
    });
    return (i) => all[i & 63].a;
  },
  'object-as-map-hit': () => {
    const o = {};
    for (const w of words) o[w] = w.length;
    return (i) => o[words[i & 63]];
  },
  'object-as-map-miss': () => {
    const o = { a: 1, b: 2, c: 3 };
    return (i) => (o[text.charAt(i & 255)] ? 1 : 0);
  },
  'megamorphic-load': () => {
    const all = range(32, (x) => ({ [`k${x}`]: 0, x }));
    return (i) => all[i & 31].x;
  },
  'megamorphic-store': () => {
    const all = range(32, (x) => ({ [`k${x}`]: 0, x }));
    return (i) => (all[i & 31].x = i);
  },
  'for-in-copy': () => (i) => {
    const from = records[i & 63],
      to = {};
    for (const k in from) if (Object.hasOwn(from, k)) to[k] = from[k];
    return to.id;
  },
  'entries-loop': () => (i) => {
    let n = 0;
    for (const [k, v] of Object.entries(records[i & 63])) n += k.length + (v ? 1 : 0);
    return n;
  },
  'object-spread': () => (i) => ({ ...records[i & 63], extra: i }).extra,
  'object-assign': () => (i) => Object.assign({}, records[1], records[i & 63]).id,
  'object-create': () => {
    const p = {
      f() {
        return this.x;
      },
    };
    return (i) => {
      const o = Object.create(p);
      o.x = i;
      return o.f();
    };
  },
  'object-freeze': () => (i) => Object.freeze({ a: i, b: 2 }).a,
  'define-property': () => (i) => Object.defineProperty({}, 'a', { value: i, enumerable: false }).a,
  'set-prototype': () => {
    const p = { x: 1 };
    return (i) => Object.setPrototypeOf({ y: i }, p).x;
  },
  'in-operator': () => (i) => ('name' in records[i & 63]) + (words[i & 63] in records[0]),
  'computed-key': () => (i) => ({ [words[i & 3]]: i, b: 1 }).b,
  'integer-keys': () => {
    const o = {};
    return (i) => (o[(i & 1023) * 4099] = i);
  },
  'proxy-get': () => {
    const p = new Proxy(records[3], { get: (t, k, r) => Reflect.get(t, k, r) });
    return (i) => p.id + i;
  },
  'sparse-keys': () => {
    const o = Object.fromEntries(range(32, (k) => [k * 100003, k]));
    return (i) => Object.keys(o).length + i;
  },
  // Functions and classes
  'function-property': () => (i) => {
    const f = () => i;
    f.label = i;
    return f.label;
  },
  'bind-and-call': () => {
    function f(a, b) {
      return this.id + a + b;
    }
    return (i) => f.bind(records[i & 63], 1)(i);
  },
  'spread-call': () => {
    const a = range(4),
      f = (...r) => r.length + r[1];
    return (i) => f(i, ...a);
  },
  'arguments-slice': () => {
    function f() {
      return Array.prototype.slice.call(arguments, 1);
    }
    return (i) => f(1, i, 3)[0];
  },
  'deep-inheritance': () => {
    let C = class {
      constructor(x) {
        this.x = x;
      }
    };
    for (let n = 0; n < 5; n++) C = class extends C {};
    return (i) => new C(i).x;
  },
  'super-call': () => {
    class A {
      f(i) {
        return i;
      }
    }
    class B extends A {
      f(i) {
        return super.f(i) + 1;
      }
    }
    const b = new B();
    return (i) => b.f(i);
  },
  'class-each-time': () => (i) => {
    class A {
      f() {
        return i;
      }
    }
    return new A().f();
  },
  'shared-callback': () => {
    const each = (a, f) => {
        let s = 0;
        for (const x of a) s += f(x);
        return s;
      },
      a = range(32);
    return (i) =>
      each(a, (x) => x + i) +
      each(a, (x) => x * 2) +
      each(a, (x) => x & i) +
      each(a, (x) => x - 1) +
      each(a, (x) => x >> 1);
  },
  'throw-error': () => (i) => {
    try {
      throw new Error('no');
    } catch (e) {
      return e.message.length + i;
    }
  },
  'error-stack': () => () => (new Error('x').stack ? 1 : 0),
  // oxlint-disable-next-line no-eval -- it is what is timed
  'eval-repeated': () => (i) => (0, eval)('1 + 2 * 3') + i,
  'tagged-template': () => {
    const tag = (s, v) => s[0].length + s.raw[1].length + v;
    return (i) => tag`a${i}bc`;
  },
  'generator-loop': () => {
    function* g(n) {
      for (let k = 0; k < n; k++) yield k;
    }
    return (i) => {
      let s = i;
      for (const x of g(16)) s += x;
      return s;
    };
  },
  'iterator-helpers': () => (i) =>
    records
      .values()
      .filter((r) => r.id & 1)
      .map((r) => r.id)
      .take(8)
      .reduce((a, b) => a + b, i),
  // Arrays
  'frozen-array-read': () => {
    const a = Object.freeze(range(64));
    return (i) => a[i & 63];
  },
  'read-past-end': () => {
    const a = range(8);
    return (i) => (a[i & 15] << 1) | 1;
  },
  'array-at': () => (i) => records.at(-1 - (i & 7)).id,
  'array-queue': () => {
    const q = range(5000);
    return (i) => {
      q.push(i);
      return q.shift();
    };
  },
  'array-splice': () => {
    const a = range(64);
    return (i) => a.splice(i & 31, 1, i)[0];
  },
  'array-concat': () => {
    const a = range(8);
    return (i) => a.concat(a, i).length;
  },
  'array-spread': () => {
    const a = range(8);
    return (i) => [...a, i, ...a].length;
  },
  'array-index-of': () => (i) => words.indexOf(words[i & 63]),
  'array-fill': () => (i) => new Array(64).fill(i)[7],
  'array-from-length': () => (i) => Array.from({ length: 16 }, (_, k) => k + i)[7],
  'array-join': () => {
    const a = range(16);
    return (i) => {
      a[0] = i & 1023;
      return a.join(',').length;
    };
  },
  'array-reverse': () => {
    const a = range(64);
    return () => a.reverse()[0];
  },
  'array-truncate': () => {
    const a = [];
    return (i) => {
      a.length = 0;
      a.push(i, i);
      return a.length;
    };
  },
  'sort-numbers': () => {
    const a = range(200, (k) => (k * 7919) % 1009);
    return (i) => a.slice().sort((x, y) => x - y)[i & 63];
  },
  'sort-by-locale': () => (i) => records.toSorted((a, b) => a.name.localeCompare(b.name))[i & 63].id,
  'matrix-rows': () => {
    const m = range(32, (r) => range(32, (c) => r * c + 0.5));
    return (i) => {
      let s = i;
      for (let r = 0; r < 32; r++) for (let c = 0; c < 32; c++) s += m[r][c] * m[c][r];
      return s;
    };
  },
  'frozen-array-test': () => {
    const a = Object.freeze(records.slice());
    return (i) => Object.isFrozen(a) + i;
  },
  // Collections
  'map-string-keys': () => {
    const m = new Map(words.map((w, k) => [w, k]));
    return (i) => m.get(words[i & 63]);
  },
  'map-lru': () => {
    const m = new Map(range(100, (k) => [k, k]));
    return (i) => {
      m.delete(m.keys().next().value);
      return m.set(i + 100, i).size;
    };
  },
  'map-iterate': () => {
    const m = new Map(words.map((w, k) => [w, k]));
    return (i) => {
      let s = i;
      for (const [k, v] of m) s += k.length + v;
      return s;
    };
  },
  'set-copy': () => {
    const s = new Set(words);
    return (i) => new Set(s).size + i;
  },
  'weak-map-get': () => {
    const m = new WeakMap(records.map((r) => [r, r.id]));
    return (i) => m.get(records[i & 63]);
  },
  // Strings
  'string-append': () => (i) => {
    let s = '';
    for (let k = 0; k < 32; k++) s += words[k];
    return s.charCodeAt(i & 63);
  },
  'template-literal': () => (i) => `id ${i} is ${words[i & 63]}`.length,
  'string-index-of': () => (i) => text.indexOf(words[i & 63]),
  'string-starts-with': () => (i) => words[i & 63].startsWith('word1') + words[i & 63].endsWith('9'),
  'string-split': () => (i) => text.slice(i & 7).split(' ').length,
  'string-replace-all': () => (i) => text.replaceAll('word', i & 1 ? 'w' : 'ww').length,
  'string-case': () => (i) => words[i & 63].toUpperCase().toLowerCase().length,
  'string-compare': () => (i) => +(words[i & 63] < words[(i + 1) & 63]),
  'string-switch': () => {
    const all = 'if else for while return do case try'.split(' ');
    return (i) => {
      switch (all[i & 7]) {
        case 'do':
          return 1;
        case 'try':
          return 2;
        case 'for':
          return 3;
        case 'case':
          return 4;
        case 'while':
          return 5;
        default:
          return 0;
      }
    };
  },
  'string-for-of': () => (i) => {
    let n = i;
    for (const c of words[i & 63]) if (c >= '0' && c <= '9') n++;
    return n;
  },
  'code-points': () => {
    const s = 'añ😀한'.repeat(16);
    return (i) => String.fromCodePoint(s.codePointAt(i & 63)).length;
  },
  'string-normalize': () => {
    const s = 'crème brûlée '.repeat(4);
    return (i) => s.normalize('NFD').length + i;
  },
  'regexp-test': () => (i) => +/^[a-z]+\d{3}$/.test(words[i & 63]),
  'regexp-sticky': () => {
    const r = /\s+|[a-z]+|\d+/y;
    return (i) => {
      let n = i;
      r.lastIndex = 0;
      while (r.exec(text)) n++;
      return n;
    };
  },
  'regexp-replace-function': () => (i) => text.replace(/\d+/g, (m) => m.length + (i & 1)).length,
  'regexp-escape-html': () => {
    const e = { '<': '&lt;', '&': '&amp;' };
    return (i) => `a<b & ${words[i & 63]}`.replace(/[<&]/g, (c) => e[c]).length;
  },
  'regexp-match-all': () => (i) => [...text.matchAll(/word(\d)/g)].length + i,
  'regexp-alternatives': () => {
    const r = new RegExp(`\\b(?:${range(300, (k) => (k * 7919).toString(36) + 'x').join('|')})\\b`);
    return (i) => r.test(text) + i;
  },
  'regexp-unicode': () => {
    const s = 'Ünï 한글 😀 text '.repeat(8);
    return (i) => s.match(/\p{L}+/gu).length + i;
  },
  'regexp-construct': () => (i) => +new RegExp(words[i & 3]).test(words[1]),
  'json-parse': () => {
    const s = JSON.stringify(records);
    return (i) => JSON.parse(s)[i & 63].id;
  },
  'json-stringify': () => (i) => JSON.stringify(records).length + i,
  'json-long-string': () => {
    const s = { text: text.repeat(20) };
    return (i) => JSON.parse(JSON.stringify(s)).text.length + i;
  },
  'regexp-emoji': () => {
    const all = [...'a漢😀é'];
    return (i) => +/^\p{RGI_Emoji}$/v.test(all[i & 3]);
  },
  // Numbers and dates
  'parse-numbers': () => {
    const all = range(64, (k) => `${k * 37}.5`);
    return (i) => parseInt(all[i & 63], 10) + parseFloat(all[i & 63]) + Number(all[i & 63]);
  },
  'double-to-string': () => (i) => String(i / 7).length,
  'to-fixed': () => (i) => (i / 7).toFixed(2).length,
  'math-functions': () => (i) => Math.round(Math.sin(i) + Math.log(i + 1) + Math.pow(i, 0.3) + Math.hypot(i, 2)),
  'double-modulo': () => {
    let s = 1;
    return () => (s = (s * 16807) % 2147483647);
  },
  'double-to-int32': () => {
    let h = 1;
    return (i) => (h = (h * 2654435761 + i) >>> 0);
  },
  'bigint-64': () => {
    let h = 1n;
    return (i) => Number((h = BigInt.asUintN(64, h * 6364136223846793005n + BigInt(i))) >> 60n);
  },
  'bigint-256': () => {
    const p = 2n ** 255n - 19n;
    let x = 9n;
    return () => Number((x = (x * x + 3n) % p) & 7n);
  },
  'date-getters': () => {
    const all = range(64, (k) => new Date(k * 1e10));
    return (i) => all[i & 63].getFullYear() + all[i & 63].getMonth() + all[i & 63].getDay();
  },
  'date-iso': () => (i) => Date.parse(new Date(i * 1e6).toISOString()),
  // Binary data
  'typed-new': () => (i) => new Float64Array(16).length + i,
  'typed-subarray': () => {
    const a = new Uint8Array(256);
    return (i) => a.subarray(i & 63, 128).byteLength;
  },
  'typed-sort': () => {
    const a = Float64Array.from(range(200, (k) => (k * 7919) % 1009));
    return (i) => a.slice().sort()[i & 63];
  },
  'typed-map-loop': () => {
    const a = new Float32Array(1024).fill(1),
      b = new Float32Array(1024);
    return (i) => {
      for (let k = 0; k < a.length; k++) b[k] = a[k] * 0.5 + b[k];
      return b[i & 1023];
    };
  },
  'data-view': () => {
    const v = new DataView(new ArrayBuffer(256));
    return (i) => {
      v.setUint32(i & 63, i);
      return v.getUint16(i & 31, true);
    };
  },
  'data-view-64': () => {
    const v = new DataView(new ArrayBuffer(256));
    return (i) => {
      v.setBigUint64(8, v.getBigUint64(8) + 1n);
      return i;
    };
  },
  'atomics-add': () => {
    const a = new Int32Array(new SharedArrayBuffer(64));
    return (i) => Atomics.add(a, i & 15, 1);
  },
  'buffer-base64': () => {
    const b = Buffer.from(text.repeat(8));
    return (i) => Buffer.from(b.toString('base64'), 'base64').length + i;
  },
  'buffer-utf8': () => {
    const s = 'añ😀한 text '.repeat(64);
    return (i) => Buffer.from(s).toString().length + i;
  },
  'text-codec': () => {
    const [e, d] = [new TextEncoder(), new TextDecoder()];
    return (i) => d.decode(e.encode(words[i & 63])).length;
  },
  // Node's library
  'event-emit': () => {
    const e = new (require('events'))();
    let n = 0;
    e.on('a', (x) => {
      n = x;
    });
    return (i) => e.emit('a', i) + n;
  },
  'url-parse': () => (i) => new URL(`https://example.org/${words[i & 63]}?a=1`).pathname.length,
  'structured-clone': () => (i) => structuredClone(records)[i & 63].id,
  'deep-equal': () => {
    const { isDeepStrictEqual } = require('util'),
      copy = structuredClone(records);
    return (i) => isDeepStrictEqual(records, copy) + i;
  },
  'hash-small': () => {
    const { createHash } = require('crypto');
    return (i) =>
      createHash('sha256')
        .update(words[i & 63])
        .digest()[0];
  },
  'stat-sync': () => {
    const { statSync } = require('fs');
    return () => +statSync('/').isDirectory();
  },
};
