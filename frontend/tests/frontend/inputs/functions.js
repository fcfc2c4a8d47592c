var global = 1;
let lexical;
function once(never, reassigned) {
  var constant = 1, twice = 1;
  reassigned = twice = 2;
  while (never) var inLoop = 3;
  return () => [never, reassigned, constant, twice, inLoop, this, new.target, global];
}
function deadZone(x) {
  early;
  let early = 1, late = early, self = self;
  switch (x) { case 0: let jumped = late; case 1: jumped; }
  for (const each of each) () => each;
}
function mapped(a) { return () => arguments; }
function defaults(a, b = () => a + c, c) { var a, arguments; }
function replacesParameter(f) { function f() {} }
(function own() { return () => own; });
function annexB(parameter) {
  { function hoisted() {} function parameter() {} }
  { let blocked; { function blocked() {} } }
  return () => [hoisted, blocked];
}
{ function globalInBlock() {} }
(first = () => second, second) => this;
