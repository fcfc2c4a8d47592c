//! A schedule that is read is written as text that reads the same.

#![no_main]

use upshift_tiering::schedule::Schedule;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut first) = Schedule::parse(text) else { return };
    let mut second = Schedule::parse(&first.to_string()).expect("it was just written");
    first.entries.iter_mut().chain(&mut second.entries).for_each(|entry| entry.line = 0);
    assert_eq!(first, second);
});
