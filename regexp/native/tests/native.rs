//! Native code against the interpreter.

#[path = "../../tests/regexp/random.rs"]
mod random;

use fastrand::Rng;
use random::{CHARS, disjunction, pick};
use upshift_regexp::{Error, Flags, Input, Regex, Scratch};
use upshift_regexp_native::{Compiler, MAX_PROGRAM_SIZE, Width};

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn regex(pattern: &str, flags: &str) -> Result<Regex, Error> {
    Regex::new(&utf16(pattern), Flags::parse(&utf16(flags)).unwrap())
}

/// Checks each input from several starts, in each width that can hold it. Returns whether native code did it all.
fn check(compiler: &Compiler, pattern: &str, flags: &str, inputs: &[String]) -> bool {
    let regex = regex(pattern, flags).unwrap();
    let natives = [Width::Latin1, Width::Utf16].map(|width| compiler.compile(&regex, width).unwrap());
    let mut interpreted = Scratch::new();
    let mut compiled = Scratch::new();
    for text in inputs {
        let units = utf16(text);
        let bytes: Option<Vec<u8>> = units.iter().map(|&unit| unit.try_into().ok()).collect();
        for input in bytes.as_deref().map(Input::Latin1).into_iter().chain([Input::Utf16(&units)]) {
            for (start, sticky) in [(0, false), (units.len() / 2, true), (units.len() / 3, false)] {
                let expected = regex.exec(input, start, sticky, &mut interpreted).unwrap();
                let native = &natives[Width::of(input) as usize];
                let actual = native.exec(&regex, input, start, sticky, &mut compiled).unwrap();
                let expected = expected.then(|| interpreted.captures());
                let actual = actual.then(|| compiled.captures());
                assert_eq!(actual, expected, "/{pattern}/{flags} on {text:.80?} from {start}");
            }
        }
    }
    compiled.steps() == 0
}

#[test]
fn random_patterns_agree() {
    let mut rng = Rng::with_seed(1);
    let compiler = Compiler::new(1 << 24).unwrap();
    let rounds = if cfg!(debug_assertions) { 100 } else { 1500 };
    let mut wholly_native = 0;
    for _ in 0..rounds {
        let ending = pick(&mut rng, &["", "", r"(a|)\1", r"(?:(b)|a*)*", r"(?:(?=(\w+))\1|(?!(a)b))+?."]);
        let pattern = disjunction(&mut rng, 1) + ending;
        let flags = pick(&mut rng, &["", "", "i", "m", "s", "u", "iu"]);
        let inputs = [(); 8].map(|()| {
            let alphabet = &CHARS[..rng.usize(5..=CHARS.len())];
            (0..rng.usize(..18)).map(|_| pick(&mut rng, alphabet)).collect()
        });
        wholly_native += usize::from(check(&compiler, &pattern, flags, &inputs));
    }
    assert!(wholly_native > rounds * 2 / 3, "{wholly_native}");
}

#[test]
fn long_literals_and_wide_classes() {
    let compiler = Compiler::new(1 << 20).unwrap();
    let inputs = ["xabcdefgÿÿÿÿ", "abcdefgÿÿÿ", "жabcdefgÿÿÿÿ\u{2028}\u{3000}Ωя", "ſK \u{212a}"].map(String::from);
    for pattern in ["abcdefgÿÿÿÿ", "(?<=bcdefgÿ)ÿ+", "жa", r"\s+\p{L}+$", r"\b.\B", "^.|.$"] {
        assert!(check(&compiler, pattern, "imu", &inputs) && check(&compiler, pattern, "u", &inputs));
    }
}

#[test]
fn the_interpreter_takes_over() {
    let compiler = Compiler::new(1 << 20).unwrap();
    assert!(!check(&compiler, "(?:(a)|ab)*c", "", &["a".repeat(200_000) + "c"]));
    assert!(!check(&compiler, "(a)(.)", "u", &["a😀".into()]));
    assert!(!check(&compiler, r"(a)\1", "i", &["aA".into()]));
    assert!(compiler.compile(&regex(&r"\d".repeat(MAX_PROGRAM_SIZE), "").unwrap(), Width::Latin1).is_none());
}
