function withObject(o, a) {
  with (o) { let inside; a; inside; () => [a, this]; }
}
(function sloppy(a) {
  { let block; eval(a); }
  { let unseen; }
  return () => [a, sloppy, free];
});
function strict() { 'use strict'; let a = 1; return function () { eval(free); }; }
