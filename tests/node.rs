//! The parts of Node's host that need more than a script: a certificate, typed input or another loop.

mod common;

use assert_cmd::Command;
use common::{scratch_path, upshift};

#[test]
#[ignore = "needs openssl"]
fn https_trusts_only_the_right_certificate() {
    let [cert, key] = ["cert.pem", "key.pem"].map(scratch_path);
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost";
    Command::new("openssl").args(request.split(' ')).arg("-out").arg(&cert).arg("-keyout").arg(&key).assert().success();
    let as_in_node = "TLSv1.3 true 200000\nDEPTH_ZERO_SELF_SIGNED_CERT\nERR_TLS_CERT_ALTNAME_INVALID\n\
        TLSv1.3 false 200000\nTLSv1.2 true 200000\n\
        CN=localhost,localhost,,true,true,5\nDEPTH_ZERO_SELF_SIGNED_CERT\ntrusted\n";
    upshift().arg("tests/fixtures/https.js").args([cert, key]).assert().success().stdout(as_in_node);
}

#[test]
fn the_repl_joins_lines_awaits_and_survives_errors() {
    let typed =
        "function twice(n) {\n  return n * 2;\n}\nconst n = await Promise.resolve(21)\nnull.x\n({ n: twice(n) })\n";
    let mut repl = upshift();
    repl.arg("-i").env("UPSHIFT_REPL_HISTORY", scratch_path("history")).write_stdin(typed);
    let text = String::from_utf8(repl.assert().success().get_output().stdout.clone()).unwrap();
    assert!(text.contains("Uncaught TypeError") && text.contains("{ n: 42 }"), "{text}");
}

#[test]
fn the_browser_loop_has_frames_with_microtasks_between_them() {
    let program = "const log = [typeof setImmediate];
        requestAnimationFrame(() => {
          log.push('first');
          queueMicrotask(() => log.push('microtask'));
          requestAnimationFrame(() => console.log(log.join()));
        });
        cancelAnimationFrame(requestAnimationFrame(() => log.push('cancelled')));
        requestAnimationFrame(() => log.push('second'));
        setTimeout(() => log.push('timer'), 0);";
    let order = "undefined,timer,first,microtask,second\n";
    upshift().args(["--loop=browser", "--predictable", "-e", program]).assert().success().stdout(order);
}
