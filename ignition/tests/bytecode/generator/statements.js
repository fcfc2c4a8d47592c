function sum(n) { let total = 0; for (let i = 0; i < n; i++) { if (i & 1) continue; total += i; } return total; }
function sharedHeader(f) { for (;;) while (f()); }
function dense(x) { switch (x) { case 1: return 10; case 2: case 4: x++; case 1000: break; default: x = 0; } return x; }
function guarded(f) { while (f) try { if (f()) break; return 1; } catch (e) { f(e); } finally { f = null; } }
function keys(o, f) { for (var key in o) f(key); }
function values(list) { for (const [a, b] of list) if (a) return b; }
