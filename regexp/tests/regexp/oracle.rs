//! Random patterns and inputs, with `regress` as the oracle.

use fastrand::Rng;

use crate::random::{CHARS, disjunction, pick, words};
use crate::{compile, exec, utf16};

#[test]
fn agrees_with_regress() {
    let mut rng = Rng::with_seed(1);
    for round in 0..4000 {
        let pattern = if round % 10 == 0 { words(&mut rng) } else { disjunction(&mut rng, round % 2) };
        let flags = pick(&mut rng, &["u", "u", "iu", "mu", "su"]);
        let regex = compile(&pattern, flags).unwrap();
        let oracle = regress::Regex::with_flags(&pattern, flags).unwrap();
        for _ in 0..6 {
            let alphabet = &CHARS[..rng.usize(5..=CHARS.len())];
            let input: String = (0..rng.usize(..18)).map(|_| pick(&mut rng, alphabet)).collect();
            let units = utf16(&input);
            let expected = oracle.find_from_utf16(&units, 0).next().map(|found| found.groups().collect());
            assert_eq!(exec(&regex, &units, 0), expected, "/{pattern}/{flags} on {input:?}");
        }
    }
}
